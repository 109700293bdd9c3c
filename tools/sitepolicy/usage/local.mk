libtools_la_SOURCES += \
	tools/sitepolicy/usage/award_book.c tools/sitepolicy/usage/award_book.h \
	tools/sitepolicy/usage/award_sheet.c \
	tools/sitepolicy/usage/awards.c tools/sitepolicy/usage/awards.h \
	tools/sitepolicy/usage/chart.c tools/sitepolicy/usage/chart.h \
	tools/sitepolicy/usage/command.c \
	tools/sitepolicy/usage/corrections.c tools/sitepolicy/usage/corrections.h \
	tools/sitepolicy/usage/dates.c tools/sitepolicy/usage/dates.h \
	tools/sitepolicy/usage/html.c \
	tools/sitepolicy/usage/ledger_rows.c \
	tools/sitepolicy/usage/query.c tools/sitepolicy/usage/query.h \
	tools/sitepolicy/usage/report.c tools/sitepolicy/usage/report.h \
	tools/sitepolicy/usage/rows.c tools/sitepolicy/usage/rows.h \
	tools/sitepolicy/usage/sheet.c tools/sitepolicy/usage/sheet.h \
	tools/sitepolicy/usage/text.c \
	tools/sitepolicy/usage/usage_sheets.c
