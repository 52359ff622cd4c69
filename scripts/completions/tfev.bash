# shellcheck shell=bash
# Completion for bash. `tfev __complete` knows the commands, options and tags; see cmd/cli/complete.h.

# Fills `words` with the command line up to the cursor, less quotes. COMP_WORDS would be cut at = and : too.
_tfev_split_line() {
	local line=${COMP_LINE:0:COMP_POINT} word='' quote='' i character
	for ((i = 0; i < ${#line}; i++)); do
		character=${line:i:1}
		if [[ $character == "$quote" ]]; then
			quote=''
		elif [[ $character == \\ && $quote != \' ]]; then
			i=$((i + 1))
			word+=${line:i:1}
		elif [[ -n $quote || $character != [[:space:]\'\"] ]]; then
			word+=$character
		elif [[ $character != [[:space:]] ]]; then
			quote=$character
		elif [[ -n $word ]]; then
			words+=("${word/#\~\//$HOME/}")
			word=''
		fi
	done
	words+=("$word")
	open_quote=$quote
}

_tfev() {
	local words=() open_quote kind candidate
	_tfev_split_line

	# Bash replaces only $2, the part of the word after its last = or :.
	local typed=${words[${#words[@]} - 1]} replaced=${2//\\/}
	local kept=${typed%"$replaced"}

	COMPREPLY=()
	{
		read -r kind
		while IFS=$'\t' read -r candidate _; do
			candidate=${candidate#"$kept"}
			[[ -n $open_quote ]] || printf -v candidate %q "$candidate"
			# Within quotes, a tag from a log must not be able to end them or to run anything.
			[[ $open_quote == \' && $candidate == *\'* ]] && continue
			[[ $open_quote == \" && $candidate == *[\"\$\`\\!]* ]] && continue
			COMPREPLY+=("$candidate")
		done
	} < <("${words[0]}" __complete "${words[@]:1}" 2>/dev/null)

	[[ $kind != files ]] || compopt -o default
}

complete -F _tfev tfev
