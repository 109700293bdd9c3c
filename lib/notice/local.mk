libcore_la_SOURCES += \
	lib/notice/letter.c lib/notice/letter.h \
	lib/notice/mailing.c lib/notice/mailing.h \
	lib/notice/notice.c lib/notice/notice.h \
	lib/notice/outbox.c lib/notice/outbox.h
