# `make` builds build/tfev. lib/README.md describes the other targets.

VERSION = 0.1.0
BUILD = build

CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config
PROTOC_C ?= protoc-c

PACKAGES = libprotobuf-c zlib libpng libcjson
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-unused-parameter

# Results must not depend on whether the processor can fuse a multiplication and an addition.
ALL_CFLAGS = -std=c11 -pthread -ffp-contract=off $(WARNINGS) $(CFLAGS)
ALL_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DTFEV_VERSION='"$(VERSION)"' -Ilib -Icmd -I$(BUILD) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES))) $(CPPFLAGS)
ALL_LDLIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm $(LDLIBS)
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS)

PROTO_SOURCES = $(patsubst %.proto,$(BUILD)/%.pb-c.c,$(wildcard proto/*.proto))
LIB_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard lib/*/*.c)) $(PROTO_SOURCES:.c=.o)
CMD_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard cmd/*.c cmd/*/*.c))

.PHONY: all clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/tfev

$(BUILD)/tfev: $(CMD_OBJECTS) $(BUILD)/libtfev.a
	$(LINK) -o $@ $^ $(ALL_LDLIBS)

$(BUILD)/libtfev.a: $(LIB_OBJECTS)
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/proto/%.pb-c.c: proto/%.proto
	@mkdir -p $(@D)
	$(PROTOC_C) --c_out=$(BUILD) $<

$(BUILD)/proto/%.o: $(BUILD)/proto/%.c
	$(CC) $(ALL_CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/%.o: %.c | $(PROTO_SOURCES)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

clean:
	$(RM) -r $(BUILD)

-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
