#include "ingest/image.h"
#include "cli/input_groups.h"
#include "cli/memory.h"

struct args {
	struct tfev_write_options write;
	struct tfev_image_options image;
};

#define ARGS struct args
static const struct cli_option options[] = {
	CLI_GROUP(cli_write_options, write),
	CLI_NEW_ONLY(write.new_only),
	CLI_VALUE(0, "range", "LO:HI", cli_text, image.range, "draw LO as black and HI as white"),
	CLI_VALUE(0, "scale", "X", cli_number, image.scale, "multiply by X, then clip to 0:255"),
	CLI_FLAG(0, "normalize", image.normalize, "scale each picture by TensorFlow 1's rule"),
	CLI_VALUE(0, "colormap", "NAME", cli_choice, image.style.tone.colormap, "colour single-channel data",
              .choices = tfev_colormap_names),
	CLI_FLAG(0, "montage", image.style.montage, "join a batch into one near-square picture"),
	CLI_VALUE(0, "grid", "RxC", cli_text, image.grid, "a montage of R rows and C columns"),
	CLI_VALUE(0, "padding", "N", cli_size_or_zero, image.style.padding,
              "pixels between the tiles of a montage"),
	CLI_VALUE(0, "zoom", "N", cli_size, image.style.zoom, "enlarge each pixel N times"),
	CLI_VALUE(0, "max-images", "N", cli_size, image.style.most, "only the first N of a batch (default: all)"),
	CLI_VALUE(0, "png-level", "N", cli_integer, image.png_level,
              "zlib's level, 0 to 9 (default: to suit the picture)"),
	CLI_GROUP(cli_array_options, image.arrays),
	{0},
};

static enum tfev_status run(struct cli *cli, void *parsed, struct tfev_error *err)
{
	ARGS *args = parsed;
	struct tfev_writer writer;
	enum tfev_status status = cli_open_writer(cli, &args->write, &writer, err);

	cli_keep_freed_memory();
	if (status == TFEV_OK)
		status = tfev_write_images(&writer, &cli->operands, &args->image, err);
	return cli_close_writer(&writer, status, err);
}

const struct cli_command cmd_image = {
	.name = "image",
	.summary = "add pictures from arrays, or from PNG, JPEG and GIF files",
	.operands = "FILE...",
	.least_operands = 1,
	.examples = "tfev image samples.npz -o runs/exp1 --montage --range=-1:1\n"
				"tfev image confusion.png -o runs/exp1 --step 100\n",
	.options = options,
	.args_size = sizeof(ARGS),
	.run = run,
};
