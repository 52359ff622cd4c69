# `make` builds build/tfev, and `make WERROR=1` makes warnings errors. It uses each optional library that pkg-config
# finds, except those named as in `make WITHOUT='sqlite zstd yaml'`. The other targets:
#
#   install, uninstall    honour PREFIX and DESTDIR
#   static                one self-contained file, build/static/tfev; with ARCH=aarch64, build/static-aarch64/tfev
#   dist, deb             a source archive of the last commit, and a Debian package, in build/
#   test                  the library's tests, then the command line's (PYTEST_FLAGS='-k dump' picks some)
#   sanitize, tsan        the tests under ASan and UBSan; the threaded ones under TSan
#   coverage              the share of lib/ lines that the tests run
#   lint                  formatters, linters and the rules of the layers
#   bench, bench-scale    speed against peers; growth with the input (BENCH_FLAGS=--help lists the choices)
#
# tests/tests.mk has the targets of the library's tests and of the fuzzers.

VERSION = 0.2.0
BUILD = build

PREFIX ?= /usr/local
BINDIR = $(PREFIX)/bin
MANDIR = $(PREFIX)/share/man
BASHDIR = $(PREFIX)/share/bash-completion/completions
ZSHDIR = $(PREFIX)/share/zsh/site-functions
FISHDIR = $(PREFIX)/share/fish/vendor_completions.d

CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config

# protobuf-c has its own protoc-c until version 1.4. From 1.5 on, it may have only a plugin for protoc.
PROTOC_C ?= $(if $(shell command -v protoc-c),protoc-c,protoc)

REQUIRED_PACKAGES = libprotobuf-c zlib libpng libcjson

# The optional libraries, and pkg-config's names for them. lib/base/libraries.h says how the code uses them.
OPTIONAL = sqlite zstd yaml
PACKAGE_sqlite = sqlite3
PACKAGE_zstd = libzstd
PACKAGE_yaml = yaml-0.1
FOUND := $(foreach name,$(filter-out $(WITHOUT),$(OPTIONAL)),$(shell $(PKG_CONFIG) --exists $(PACKAGE_$(name)) && echo $(name)))

PACKAGES = $(REQUIRED_PACKAGES) $(foreach name,$(FOUND),$(PACKAGE_$(name)))
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wno-unused-parameter $(if $(WERROR),-Werror)

# Results must not depend on whether the processor can fuse a multiplication and an addition.
ALL_CFLAGS = -std=c11 -pthread -ffp-contract=off $(WARNINGS) $(CFLAGS)
ALL_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DTFEV_VERSION='"$(VERSION)"' -Ilib -Icmd -I$(BUILD) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES))) $(CPPFLAGS)
ALL_LDLIBS := $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm $(LDLIBS)
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS)

PROTO_SOURCES = $(patsubst %.proto,$(BUILD)/%.pb-c.c,$(wildcard proto/*.proto))
LIB_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard lib/*/*.c)) $(PROTO_SOURCES:.c=.o)
CMD_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard cmd/*.c cmd/*/*.c))
CONFIGURED_SOURCES := $(shell grep -l '<tfev_config.h>' lib/*/*.c)

.PHONY: all static clean install uninstall dist deb always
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

# NDEBUG takes the assertions out of the generated code, since the library never aborts.
$(BUILD)/proto/%.o: $(BUILD)/proto/%.c
	$(CC) $(ALL_CPPFLAGS) -DNDEBUG $(CFLAGS) -c -o $@ $<

$(BUILD)/%.o: %.c | $(PROTO_SOURCES)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(CONFIGURED_SOURCES:%.c=$(BUILD)/%.o): $(BUILD)/tfev_config.h

$(BUILD)/tfev_config.h: always
	@scripts/dev/write-config $@ $(FOUND)

ARCH =
STATIC = $(BUILD)/static$(ARCH:%=-%)
STATIC_CC = $(if $(ARCH),$(ARCH)-linux-gnu-gcc,$(CC))

# Setting FOUND makes a missing optional library an error. The linker's warning about dlopen does no harm: only
# SQLite's extensions use it, and tfev loads none.
static:
	scripts/dev/static-libraries $(STATIC)/libraries '$(STATIC_CC)'
	$(MAKE) all BUILD=$(STATIC) CC='$(STATIC_CC)' FOUND='$(filter-out $(WITHOUT),$(OPTIONAL))' \
		PKG_CONFIG='env PKG_CONFIG_PATH=$(STATIC)/libraries/pkgconfig:$(PKG_CONFIG_PATH) $(PKG_CONFIG) --static' \
		LDFLAGS='-static -s $(LDFLAGS)'

clean:
	$(RM) -r $(BUILD)

MAN1 = $(wildcard man/*.1)
MAN7 = $(wildcard man/*.7)

install: $(BUILD)/tfev
	for directory in "$(BINDIR)" "$(MANDIR)/man1" "$(MANDIR)/man7" "$(BASHDIR)" "$(ZSHDIR)" "$(FISHDIR)"; do \
		test -d "$(DESTDIR)$$directory" || install -d "$(DESTDIR)$$directory" || exit; \
	done
	install -m 755 $(BUILD)/tfev "$(DESTDIR)$(BINDIR)/tfev"
	install -m 644 $(MAN1) "$(DESTDIR)$(MANDIR)/man1"
	install -m 644 $(MAN7) "$(DESTDIR)$(MANDIR)/man7"
	install -m 644 scripts/completions/tfev.bash "$(DESTDIR)$(BASHDIR)/tfev"
	install -m 644 scripts/completions/tfev.zsh "$(DESTDIR)$(ZSHDIR)/_tfev"
	install -m 644 scripts/completions/tfev.fish "$(DESTDIR)$(FISHDIR)/tfev.fish"

uninstall:
	$(RM) "$(DESTDIR)$(BINDIR)/tfev"
	$(RM) $(MAN1:man/%="$(DESTDIR)$(MANDIR)/man1/%") $(MAN7:man/%="$(DESTDIR)$(MANDIR)/man7/%")
	$(RM) "$(DESTDIR)$(BASHDIR)/tfev" "$(DESTDIR)$(ZSHDIR)/_tfev" "$(DESTDIR)$(FISHDIR)/tfev.fish"

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=tfev-$(VERSION)/ --output=$(BUILD)/tfev-$(VERSION).tar.gz HEAD

deb: $(BUILD)/tfev
	$(RM) -r $(BUILD)/deb
	$(MAKE) install DESTDIR=$(BUILD)/deb/root PREFIX=/usr ZSHDIR=/usr/share/zsh/vendor-completions
	scripts/dev/pack-deb $(BUILD)/deb $(VERSION) $(BUILD)

-include tests/tests.mk
include scripts/dev/checks.mk
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
