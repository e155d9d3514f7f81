#!/bin/bash
# Make's SHELL during a dry run. Even with --dry-run, make runs lines that start with `+` or name $(MAKE), and the rules
# that remake included makefiles. Of such a line this runs only the makes, dry, and what steers the shell to them.

line=${!#}

# Make reads the output only of a $(shell ...) call. One inside a rule may give compiler flags, so it has to run, but
# it is kept from changing files.
if [[ -p /dev/stdout ]]; then
    for program in cp install ln mkdir mv rm rmdir touch; do
        eval "$program() { :; }"
    done
    tee() { cat; }
    set -o noclobber
    eval "$line"
    exit
fi

redirects_to_file() {
    local text=${1//>&[0-9]/}
    text=${text//> \/dev\/null/}
    [[ ${text//>\/dev\/null/} == *'>'* ]]
}

# The trap below sees simple commands only. It cannot stop `{ ...; } > file`, nor end a loop whose test it skips.
redirected_group='([})]|done|fi|esac)[[:space:]]*[0-9&]?(>.*)'
open_loop='(^|[^[:alnum:]_])(while|until)[[:space:]]'
if [[ $line =~ $redirected_group ]] && redirects_to_file "${BASH_REMATCH[2]}"; then exit 0; fi
if [[ $line =~ $open_loop ]]; then exit 0; fi

# `mkdir new; cd new; make` would start the same make for ever, now that the folder is not made.
deepest_level=12
if ((MAKELEVEL > deepest_level)); then exit 0; fi

assignment="[[:alpha:]_][[:alnum:]_]*=(\"[^\"]*\"|'[^']*'|[^[:space:]\"'])*"
make_command="^(($assignment|env|exec|nice)[[:space:]]+)*\"?([^[:space:]]*/)?(g?make|$SUIKO_DRY_MAKE)\"?([[:space:]]|\$)"
steering="^($assignment\$|(cd|pushd|popd|for|case|test|\[|\[\[|export|exit|true|false|pwd|ls|dirname|basename|nproc)([[:space:]]|\$))"
exec 9>&1

# Bash asks this before each command, and skips the command unless it succeeds.
may_run() {
    if redirects_to_file "$1"; then
        return 1
    fi
    if [[ $1 =~ $make_command ]]; then
        # The options are given again, since the line may have cleared MAKEFLAGS. The output bypasses any pipe.
        eval "MAKE_RESTARTS=1 $1 --dry-run 'SHELL=\$(SUIKO_DRY_SHELL)'" >&9
        return 1
    fi
    [[ $1 =~ $steering || $1 == 'eval "$line"' ]]
}

shopt -s extdebug
trap 'may_run "$BASH_COMMAND"' DEBUG
eval "$line"
