#!/bin/sh
# The call arrives as JSON on standard input. Status 2 refuses it.
if grep -q -e '--no-verify'; then
	echo "Commits here go through their checks. Fix what fails, rather than skip it." >&2
	exit 2
fi
