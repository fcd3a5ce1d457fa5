#!/usr/bin/env bash
# Runs Git, unless it would have to change a file that the sandbox protects, or would commit one that was left behind.
git=@GIT@
protected=@PROTECTED@

all=("$@")
options=()
while [[ $1 == -* ]]; do
	case $1 in -C | -c | --git-dir | --work-tree) options+=("$1"); shift ;; esac
	options+=("$1")
	shift
done
verb=$1
shift

proceed() { exec "$git" "${all[@]}"; }
ask() { "$git" "${options[@]}" -C "${top:-.}" -c core.quotePath=false "$@" 2>/dev/null; }
refuse() {
	echo "[sandbox: git $verb was not run: $1]" >&2
	exit 1
}

# What the verb applies to the files, as the revisions to compare. % is each one that it names.
case $verb in
checkout | switch | rebase | reset) change='HEAD %' ;;
merge | pull) change='HEAD...%' ;;
cherry-pick | revert) change='%^!' ;;
add | commit) ;;
stash) # Unless it names files, it records every change, as add -u does.
	[[ ${1:-push} =~ ^(push|save|-.*)$ && " $* " != *" -- "?* ]] || proceed
	set -- -u
	;;
*) proceed ;;
esac

top=$(ask rev-parse --show-toplevel) || proceed
paths=()
while read -r path; do
	[[ $path == "$top"/* ]] && paths+=(":(literal)$path")
done <<<"$protected"
((${#paths[@]})) || proceed

# Succeeds if any of the words is a pathspec by which Git would record a protected file as deleted.
names_hidden() {
	local hidden word previous
	hidden=$(ask ls-files --deleted -- "${paths[@]}")
	[[ -n $hidden ]] || return 1
	for word; do
		if [[ $word != -* && ! $previous =~ ^(-[a-z]*m|--message)$ ]]; then
			top='' ask ls-files --deleted --full-name -- "$word" | grep -qxF -e "$hidden" && return 0
		fi
		previous=$word
	done
	return 1
}

if [[ -z $change ]]; then
	[[ " $* " =~ \ (-[a-zA-Z]*[aAu][a-zA-Z]*|--all|--update|\.|:/)\  ]] || names_hidden "$@" || proceed
	# A file that is missing, or is another version that Git has, was left behind rather than edited.
	while read -r file; do
		if [[ ! -e $top/$file ]] || { [[ -s $top/$file ]] && ask cat-file -e "$(ask hash-object -- "$file")"; }; then
			refuse "$file is read-only, and seems to have been left behind by Git or hidden by a rule, so this would revert it. \
Name the files that you mean, or bring it up to date with danger-full-access"
		fi
	done < <(ask ls-files --modified --others --exclude-standard -- "${paths[@]}")
	proceed
fi

[[ $verb == reset && ! " $* " =~ \ --(hard|keep|merge)\  ]] && proceed
[[ $verb == checkout && " $* " == *" -- "?* ]] && proceed # It names files, and leaves HEAD alone.
if [[ $verb == pull ]]; then # Only what has been fetched can be compared.
	while [[ $1 == -* ]]; do shift; done
	if (($# < 2)); then set -- '@{upstream}'; elif [[ $1 == . ]]; then set -- "$2"; else set -- "$1/$2"; fi
fi
previous=
for word; do
	revision=$word
	case $previous in -b | -B | -c | -C | -m | --create) revision= ;; esac # It is a new name, or a message.
	previous=$word
	[[ $revision == - ]] && revision='@{-1}'
	[[ -z $revision || $revision == -* ]] && continue
	commit=$(ask rev-parse -q --verify "$revision^{commit}" || ask rev-parse -q --verify "origin/$revision") || continue
	# shellcheck disable=SC2086 # The change may be two words.
	file=$(ask diff --name-only ${change//%/$commit} -- "${paths[@]}" | head -1)
	if [[ -n $file ]]; then
		refuse "it would have to change $file, which is read-only because it runs outside the sandbox later, or by a rule. \
That takes danger-full-access"
	fi
done
proceed
