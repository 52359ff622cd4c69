/* Stands in for libFuzzer: gives a target each file on the command line. */
#include <stdio.h>

#include "base/file.h"
#include "fuzz.h"

static void replay(const char *path)
{
	struct tfev_stream source;
	struct tfev_buf content = {0};
	struct tfev_error err;

	if (tfev_stream_open(&source, path, &err) != TFEV_OK ||
	    tfev_stream_read_all(&source, &content, &err) != TFEV_OK)
		give_up(err.message);
	tfev_stream_close(&source);

	/* With no room to spare, a sanitizer sees any read past the end. */
	char *exact = tfev_calloc(content.size, 1);

	REQUIRE(exact);
	memcpy(exact, tfev_buf_str(&content).data, content.size);
	fuzz((struct tfev_str){exact, content.size});
	free(exact);
	tfev_buf_free(&content);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		replay(argv[i]);
	(void)printf("%.*s: %d cases\n", TFEV_FMT(tfev_path_base(tfev_str(argv[0]))), argc - 1);
	return argc < 2;
}
