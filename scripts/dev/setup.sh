# shellcheck shell=sh
# Set-up shared by scripts/demo, scripts/test and .ci/run, which source this file from the top of the checkout.
#
# The want_ functions note what is missing, with the Debian package that has it. install_missing then installs
# those packages with apt. Where it cannot, it names them for the package manager that is there.

missing_things=
missing_packages=
optional_packages=

# Debian's names, and the names of the same packages elsewhere. Any other package has one name everywhere, and "-"
# means that no package is needed.
package_names() {
	cat <<-'TABLE'
		apt-get              dnf                  apk                  brew
		libc6-dev            glibc-devel          musl-dev             -
		pkg-config           pkgconf-pkg-config   pkgconf              pkgconf
		protobuf-c-compiler  protobuf-c-compiler  protobuf-c-compiler  protobuf-c
		libprotobuf-c-dev    protobuf-c-devel     protobuf-c-dev       protobuf-c
		zlib1g-dev           zlib-devel           zlib-dev             zlib
		libpng-dev           libpng-devel         libpng-dev           libpng
		libcjson-dev         cjson-devel          cjson-dev            cjson
		libsqlite3-dev       sqlite-devel         sqlite-dev           sqlite
		libzstd-dev          libzstd-devel        zstd-dev             zstd
		libyaml-dev          libyaml-devel        yaml-dev             libyaml
		libcmocka-dev        libcmocka-devel      cmocka-dev           cmocka
		python3-venv         python3              python3              python
		time                 time                 time                 gnu-time
	TABLE
}

# want THING PACKAGE TEST...
want() {
	thing=$1 package=$2
	shift 2
	"$@" >/dev/null 2>&1 && return
	missing_things="${missing_things:+$missing_things, }$thing"
	missing_packages="$missing_packages $package"
}

# want_program PROGRAM [PACKAGE]. A shell keyword such as `time` does not count.
want_program() {
	want "$1" "${2:-$1}" is_on_path "$1"
}

# want_library PKG_CONFIG_NAME PACKAGE
want_library() {
	want "$1" "$2" pkg-config --exists "$1"
}

# The same for a library that tfev can do without: if it cannot be installed, the build goes on.
want_optional_library() {
	pkg-config --exists "$1" 2>/dev/null || optional_packages="$optional_packages $2"
}

can_install() {
	is_on_path apt-get && { [ "$(id -u)" -eq 0 ] || is_on_path sudo; }
}

is_on_path() (
	IFS=:
	for directory in $PATH; do
		[ -f "$directory/$1" ] && [ -x "$directory/$1" ] && exit 0
	done
	exit 1
)

can_compile() {
	echo '#include <stdio.h>' | ${CC:-cc} -E -
}

can_compile_protos() {
	is_on_path protoc-c || { is_on_path protoc && is_on_path protoc-gen-c; }
}

want_to_build() {
	want "a C compiler" "gcc libc6-dev" can_compile
	want_program make
	want_program pkg-config
	want "protobuf-c's compiler" protobuf-c-compiler can_compile_protos
	want_library libprotobuf-c libprotobuf-c-dev
	want_library zlib zlib1g-dev
	want_library libpng libpng-dev
	want_library libcjson libcjson-dev
	want_optional_library sqlite3 libsqlite3-dev
	want_optional_library libzstd libzstd-dev
	want_optional_library yaml-0.1 libyaml-dev
}

want_to_test() {
	want_to_build
	want_library cmocka libcmocka-dev
	want_program jq
	want_program zstd
	want_program time
	is_on_path micromamba || want "Python 3 with venv" python3-venv python3 -c 'import ensurepip, venv'
}

as_root() {
	if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

apt_get() {
	as_root env DEBIAN_FRONTEND=noninteractive apt-get --yes --quiet=2 -o Dpkg::Use-Pty=0 "$@"
}

package_manager() {
	for manager in apt-get dnf apk brew; do
		is_on_path "$manager" && echo "$manager" && return
	done
	echo apt-get
}

# install_command PACKAGE... prints the command that installs these Debian packages, or their like, on this machine.
install_command() {
	package_names | awk -v manager="$(package_manager)" -v wanted="$*" '
		NR == 1 { for (column = 1; $column != manager; column++); }
		{ names[$1] = $column }
		END {
			line = manager (manager == "apk" ? " add" : " install")
			count = split(wanted, packages)
			for (i = 1; i <= count; i++) {
				name = packages[i] in names ? names[packages[i]] : packages[i]
				if (name != "-" && !listed[name]++)
					line = line " " name
			}
			print line
		}'
}

install_missing() {
	install_required
	install_optional
}

install_packages() {
	echo "Installing with apt-get: $*" >&2
	apt_get update || echo "Going on with the package lists that are here." >&2
	apt_get install --no-install-recommends "$@"
}

install_optional() {
	[ -n "$optional_packages" ] || return 0
	# shellcheck disable=SC2086 # A list of words.
	{ can_install && install_packages $optional_packages; } ||
		echo "Going on without some optional libraries. To get them: $(install_command $optional_packages)" >&2
	optional_packages=''
}

install_required() {
	[ -n "$missing_packages" ] || return 0
	echo "Missing: $missing_things." >&2

	if ! can_install; then
		echo "Install them and run this again:" >&2
		# shellcheck disable=SC2086 # A list of words.
		echo "    $(install_command $missing_packages $optional_packages)" >&2
		exit 1
	fi

	# shellcheck disable=SC2086 # A list of words.
	install_packages $missing_packages
	missing_things='' missing_packages=''
}

parallel_make() {
	make --jobs="$(getconf _NPROCESSORS_ONLN)" --no-print-directory --silent "$@"
}
