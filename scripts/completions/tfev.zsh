#compdef tfev
# Completion for zsh. `tfev __complete` knows the commands, options and tags; see cmd/cli/complete.h.

local -a before lines candidates
local line word

before=("${(@Q)words[1,CURRENT-1]}")
before=("${(@)before/#\~\//$HOME/}")
lines=("${(@f)$("$before[1]" __complete "${(@)before[2,-1]}" "${(Q)PREFIX}" 2>/dev/null)}")

if [[ $lines[1] == files ]]; then
	compset -P '--[^=]##='
	_files
	return
fi

# _describe wants WORD:DESCRIPTION, with the word's colons and backslashes escaped.
for line in "${(@)lines[2,-1]}"; do
	word=${${${line%%$'\t'*}//\\/\\\\}//:/\\:}
	[[ $line == *$'\t'* ]] && word+=:${line#*$'\t'}
	candidates+=("$word")
done
_describe tfev candidates
