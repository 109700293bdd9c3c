libcore_la_SOURCES += \
	lib/allocations/admit.c \
	lib/allocations/allocations.c lib/allocations/allocations.h \
	lib/allocations/book.c lib/allocations/book.h \
	lib/allocations/meter.c lib/allocations/meter.h \
	lib/allocations/shape.c lib/allocations/shape.h \
	lib/allocations/view.c lib/allocations/view.h

check_PROGRAMS += test/unit/allocations
test_unit_allocations_SOURCES = test/unit/allocations.c $(JUDGING_FIXTURE)
