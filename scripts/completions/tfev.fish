# Completion for fish. `tfev __complete` knows the commands, options and tags; see cmd/cli/complete.h.

function __tfev_complete
    set -l before (commandline --current-process --tokenize --cut-at-cursor | string replace -r '^~/' "$HOME/")
    set -l token (commandline --current-token --cut-at-cursor)
    set -l typed (string unescape -- "$token")
    set -l lines ($before[1] __complete $before[2..] "$typed" 2>/dev/null)

    if test "$lines[1]" = files
        # What fish offers for a command that has no completions.
        complete --do-complete "__tfev_any_command $token"
    else
        string join -- \n $lines[2..]
    end
end

complete --command tfev --no-files --arguments '(__tfev_complete)'
