#include "table/words.h"

#include "table/names.h"

static const char *const scores[] = {
	"loss",   "losses",  "acc",        "accuracy", "ppl",    "perplexity", "reward", "rewards", "rew",
	"return", "returns", "err",        "error",    "mse",    "rmse",       "mae",    "mape",    "auc",
	"auroc",  "f1",      "precision",  "prec",     "recall", "ap",         "ar",     "map",     "iou",
	"miou",   "dice",    "psnr",       "ssim",     "bleu",   "rouge",      "wer",    "cer",     "xent",
	"nll",    "kl",      "elbo",       "cost",     "score",  "bpc",        "bpb",    "fid",     "entropy",
	"top1",   "top5",    "ndcg",       "mrr",      "r2",     "l1",         "l2",     "obj",     "objective",
	"ce",     "bce",     "likelihood", "fitness",  "metric", NULL};

/* What take_part would cut up; and loss, accuracy and reward in other languages, without the first letter
 * where its case may differ. */
static const char *const score_fragments[] = {
	"IoU",    "loss", "Loss",     "erlust",  "enauigkeit", "erte",   "récision", "érdida", "erdida",
	"erdita", "erda", "recisión", "curácia", "отер",       "очност", "шибк",     "损失",   "損失",
	"准确",   "精度", "正解率",   "奖励",    "손실",       "정확도", NULL};

static const char *const settings[] = {"lr", "norm", "gnorm", "learning", "mfu", "throughput", NULL};

static const char *const foreign_epochs[] = {"ep",     "epoche",   "epoca", "época",  "Época", "époque",
                                             "Époque", "epoka",    "эпоха", "Эпоха",  "轮",    "轮次",
                                             "第",     "エポック", "에폭",  "에포크", "gen",   NULL};

static const char *const foreign_steps[] = {
	"schritt",  "paso",     "passo",     "étape",       "Étape",   "шаг",     "Шаг",
	"итерация", "Итерация", "步",        "步数",        "迭代",    "batches", "up",
	"nupdates", "gstep",    "minibatch", "minibatches", "iterate", "#",       NULL};

static const char *const not_counting[] = {"per",  "best", "max",  "min",  "every", "warmup", "next",
                                           "this", "each", "last", "mean", "avg",   NULL};

static const char *const training_phases[] = {"train", "training", "trn", "tr", "fit", NULL};
static const char *const other_phases[] = {
	"val",  "valid",   "validation", "validate", "validating", "eval", "evaluation", "evaluating", "evaluate",
	"test", "testing", "dev",        "cv",       "holdout",    "ema",  "averaged",   "final",      NULL};
static const char *const foreign_phases[] = {"验证",       "测试",      "検証",   "검증",
                                             "alidierung", "alidación", "алидац", NULL};

static bool is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

/* Takes the next part of a name: "valAcc@1" has "val" and "Acc", and "mAP50" has "mAP50". */
static bool take_part(struct tfev_str *name, struct tfev_str *part)
{
	size_t size = 1;

	while (name->size && !tfev_is_letter(name->data[0]))
		*name = tfev_str_skip(*name, 1);
	if (name->size == 0)
		return false;
	for (; size < name->size && (tfev_is_letter(name->data[size]) || tfev_is_digit(name->data[size])); size++)
		if (size > 1 && is_upper(name->data[size]) && !is_upper(name->data[size - 1]))
			break;
	*part = tfev_str_head(*name, size);
	*name = tfev_str_skip(*name, size);
	return true;
}

/* The last part of the name that is one of the words, with or without digits after it. */
static struct tfev_str find_part(struct tfev_str name, const char *const *words)
{
	struct tfev_str found = {0};
	struct tfev_str part;

	while (take_part(&name, &part)) {
		struct tfev_str letters = part;

		while (tfev_is_digit(letters.data[letters.size - 1]))
			letters.size--;
		if (tfev_str_index(part, words) >= 0 ||
		    (letters.size < part.size && tfev_str_index(letters, words) >= 0))
			found = part;
	}
	return found;
}

static bool has_fragment(struct tfev_str text, const char *const *fragments)
{
	for (; text.size && *fragments; fragments++)
		if (memmem(text.data, text.size, *fragments, strlen(*fragments)))
			return true;
	return false;
}

static bool mentions_score(struct tfev_str name)
{
	return find_part(name, scores).size || has_fragment(name, score_fragments);
}

bool tfev_names_score(struct tfev_str name)
{
	static const char *const about_scores[] = {"weight", "weights", "scale",     "factor",   "coef", "coeff",
	                                           "every",  "thr",     "threshold", "interval", NULL};

	return mentions_score(name) && !find_part(name, about_scores).size;
}

bool tfev_names_metric(struct tfev_str name)
{
	return mentions_score(name) || find_part(name, settings).size;
}

bool tfev_is_plain_score(struct tfev_str name)
{
	struct tfev_str part;

	for (struct tfev_str rest = name; take_part(&rest, &part);)
		if (!tfev_names_score(part) && !tfev_phase_in(part).size)
			return false;
	return tfev_names_score(name);
}

static enum tfev_counter_kind kind_of_word(struct tfev_str word)
{
	const char *bracket = word.size ? memchr(word.data, '(', word.size) : NULL;

	if (bracket)
		word = tfev_str_between(word.data, bracket);
	word.size -= tfev_str_ends(word, ".");
	if (tfev_is_coarse_step(word) || tfev_str_index(word, foreign_epochs) >= 0)
		return TFEV_EPOCH;
	if (tfev_is_surely_step(word))
		return TFEV_SURELY_STEP;
	return tfev_step_rank(word) < TFEV_NO_RANK || tfev_str_index(word, foreign_steps) >= 0 ? TFEV_MAYBE_STEP
	                                                                                       : TFEV_NO_COUNTER;
}

enum tfev_counter_kind tfev_counter_kind_of(struct tfev_str name)
{
	struct tfev_str before;
	struct tfev_str last;

	if (find_part(name, not_counting).size)
		return TFEV_NO_COUNTER;

	/* "time/step" and "ms/batch" are rates, but "time/total_timesteps" and "train/epoch" are counters. */
	if (tfev_str_split_last(name, '/', &before, &last))
		return tfev_phase_in(before).size || tfev_str_has(last, '_') ? kind_of_word(last) : TFEV_NO_COUNTER;

	enum tfev_counter_kind kind = kind_of_word(name);

	if (!kind && tfev_str_split_last(name, ' ', &before, &last))
		return kind_of_word(last);
	if (kind || !tfev_str_split_last(name, '_', &before, &last))
		return kind;

	/* As in "epoch_num". */
	kind = kind_of_word(tfev_str_is(last, "num") ? before : last);
	return kind == TFEV_SURELY_STEP ? TFEV_MAYBE_STEP : kind;
}

bool tfev_names_label(struct tfev_str name)
{
	static const char *const labels[] = {"rank", "localrank", "pid",   "node",   "process", "run", "trial",
	                                     "vnum", "task",      "class", "client", "default", NULL};
	struct tfev_str before;

	(void)tfev_str_split_last(name, ' ', &before, &name);
	for (size_t i = 0; labels[i]; i++)
		if (tfev_name_is(name, labels[i]))
			return true;
	return tfev_is_label_name(name);
}

bool tfev_names_rank(struct tfev_str name)
{
	return tfev_name_is(name, "rank") || tfev_name_is(name, "localrank");
}

bool tfev_names_best(struct tfev_str name)
{
	static const char *const best[] = {"best", NULL};

	return find_part(name, best).size > 0;
}

bool tfev_names_estimate(struct tfev_str name)
{
	static const char *const estimates[] = {"eta", "remaining", "remain", "left", NULL};

	return find_part(name, estimates).size > 0;
}

bool tfev_tells_of_resuming(struct tfev_str text)
{
	static const char *const words[] = {"resuming", "resumed", "restoring", "restored", "loaded", NULL};

	return find_part(text, words).size > 0;
}

struct tfev_str tfev_phase_in(struct tfev_str text)
{
	struct tfev_str training = find_part(text, training_phases);
	struct tfev_str other = find_part(text, other_phases);

	if (has_fragment(text, foreign_phases))
		return TFEV_STR("val");
	return other.size && (!training.size || other.data > training.data) ? other : training;
}

bool tfev_is_other_phase(struct tfev_str phase)
{
	return phase.size && !find_part(phase, training_phases).size;
}

bool tfev_is_warning_word(struct tfev_str word)
{
	return tfev_str_ends(word, "Warning") || tfev_str_is_caseless(word, "warning") ||
	       tfev_str_is_caseless(word, "warn") || tfev_str_is(word, "WRN");
}

bool tfev_is_level_word(struct tfev_str word)
{
	static const char *const levels[] = {"info", "debug", "notice", "trace", NULL};

	return tfev_str_index(word, levels) >= 0 || tfev_is_warning_word(word);
}

bool tfev_is_prose_word(struct tfev_str word)
{
	static const char *const words[] = {
		"the",  "an",   "in",   "at",   "to",    "of",   "is",    "was",  "are",    "were", "for",
		"with", "from", "on",   "by",   "after", "took", "takes", "and",  "or",     "but",  "not",
		"this", "that", "has",  "had",  "have",  "will", "be",    "been", "into",   "as",   "than",
		"did",  "so",   "only", "over", "out",   "we",   "now",   "till", "within", NULL};

	return tfev_str_index(word, words) >= 0 || tfev_str_is(word, "a");
}

bool tfev_names_other_phase(struct tfev_str name)
{
	return tfev_is_other_phase(tfev_phase_in(name));
}

bool tfev_ends_with_other_phase(struct tfev_str name)
{
	struct tfev_str phase = find_part(name, other_phases);

	return phase.size && phase.data + phase.size == name.data + name.size;
}
