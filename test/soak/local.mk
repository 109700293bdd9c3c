EXTRA_DIST += test/soak

SOAK_SEED = 1
SOAK_SECONDS = 300

.PHONY: soak
soak:
	MAKEFLAGS= $(srcdir)/test/soak/soak --seed $(SOAK_SEED) --seconds $(SOAK_SECONDS)
