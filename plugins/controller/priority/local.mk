libsitepolicy_controller_la_SOURCES += \
	plugins/controller/priority/multifactor.c plugins/controller/priority/multifactor.h \
	plugins/controller/priority/points.c plugins/controller/priority/points.h \
	plugins/controller/priority/rating.c plugins/controller/priority/rating.h \
	plugins/controller/priority/refresh.c plugins/controller/priority/refresh.h \
	plugins/controller/priority/scoring.c plugins/controller/priority/scoring.h
