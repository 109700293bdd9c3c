libtools_la_SOURCES += \
	tools/sitepolicy/centre/charges.c tools/sitepolicy/centre/charges.h \
	tools/sitepolicy/centre/clusters.c tools/sitepolicy/centre/clusters.h \
	tools/sitepolicy/centre/database.c tools/sitepolicy/centre/database.h \
	tools/sitepolicy/centre/days.c tools/sitepolicy/centre/days.h \
	tools/sitepolicy/centre/history.c tools/sitepolicy/centre/history.h \
	tools/sitepolicy/centre/mariadb.c tools/sitepolicy/centre/mariadb.h \
	tools/sitepolicy/centre/move.c tools/sitepolicy/centre/move.h \
	tools/sitepolicy/centre/names.c tools/sitepolicy/centre/names.h \
	tools/sitepolicy/centre/round.c tools/sitepolicy/centre/round.h \
	tools/sitepolicy/centre/shared_grants.c tools/sitepolicy/centre/shared_grants.h \
	tools/sitepolicy/centre/stakes.c tools/sitepolicy/centre/stakes.h \
	tools/sitepolicy/centre/tables.c
sitepolicy_SOURCES += tools/sitepolicy/centre/command.c

systemdunit_DATA = sitepolicy-sync.service
EXTRA_DIST += tools/sitepolicy/centre/sitepolicy-sync.service.in
CLEANFILES += sitepolicy-sync.service
sitepolicy-sync.service: tools/sitepolicy/centre/sitepolicy-sync.service.in Makefile
	$(AM_V_GEN)sed 's|[@]bindir@|$(bindir)|' $< >$@
