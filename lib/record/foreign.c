#include "record/foreign.h"

static const struct tfev_foreign_format formats[] = {
	{"\x28\xB5\x2F\xFD", 0, "the file is compressed twice, with zstd inside", "unpack the outer layer"},
	{"\x1F\x8B\x08", 0, "the file is compressed twice, with gzip inside", "unpack the outer layer"},
	{"\xFD\x37\x7A\x58\x5A", 0, "the file is compressed with xz", "unpack it with `xz -d`"},
	{"BZh", 0, "the file is compressed with bzip2", "unpack it with `bzip2 -d`"},
	{"\x04\x22\x4D\x18", 0, "the file is compressed with lz4", "unpack it with `lz4 -d`"},
	{"LZIP", 0, "the file is compressed with lzip", "unpack it with `lzip -d`"},
	{"\x1F\x9D\x90", 0, "the file is compressed with compress", "unpack it with `gzip -d`"},
	{"sNaPpY", 4, "the file is compressed with Snappy", "unpack it with `snzip -d`"},
	{"Rar!\x1A\x07", 0, "the file is a RAR archive", "unpack it with `unrar x`"},
	{"PK\x03\x04", 0, "the file is a zip archive", "give it as a LOG of its own, or unpack it with `unzip`"},
	{"7z\xBC\xAF\x27\x1C", 0, "the file is a 7z archive", "unpack it with `7z x`"},
	{"ustar", 257, "the file is a tar archive", "give it as a LOG of its own, or unpack it with `tar -xf`"},
	{"version https://git-lfs", 0, "the file is a Git LFS pointer", "fetch the data with `git lfs pull`"},
	{"\x89HDF", 0, "the file is HDF5", "save its arrays as npz or safetensors"},
	{"GGUF\3", 0, "the file is GGUF", "give the safetensors that it was made from"},
	{"PAR1\x15", 0, "the file is Parquet, which tfev only writes", "save the table as CSV"},
	{"/annex/objects/", 0, "the file is a git-annex pointer", "fetch the data with `git annex get`"},
};

const struct tfev_foreign_format *tfev_foreign_format_of(struct tfev_str start)
{
	for (size_t i = 0; i < TFEV_COUNT(formats); i++)
		if (start.size > formats[i].offset &&
		    tfev_str_starts(tfev_str_skip(start, formats[i].offset), formats[i].signature))
			return &formats[i];
	return NULL;
}

enum tfev_status tfev_refuse_foreign(struct tfev_str start, const char *name, struct tfev_error *err)
{
	const struct tfev_foreign_format *format = tfev_foreign_format_of(start);

	if (!format)
		return TFEV_OK;
	tfev_error_set(err, "%s: %s", name, format->description);
	tfev_error_hint(err, "%s", format->fix);
	return TFEV_INVALID;
}
