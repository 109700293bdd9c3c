libtools_la_SOURCES += \
	tools/sitepolicy/convert/accounts.c \
	tools/sitepolicy/convert/allocations.c \
	tools/sitepolicy/convert/billing.c \
	tools/sitepolicy/convert/caps.c \
	tools/sitepolicy/convert/command.c \
	tools/sitepolicy/convert/convert.c tools/sitepolicy/convert/convert.h \
	tools/sitepolicy/convert/layout.c \
	tools/sitepolicy/convert/parts.h \
	tools/sitepolicy/convert/qos.c \
	tools/sitepolicy/convert/report.c \
	tools/sitepolicy/convert/user_sets.c \
	tools/sitepolicy/convert/weights.c tools/sitepolicy/convert/weights.h
