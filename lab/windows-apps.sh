#!/usr/bin/env bash
# Drives the Calculator and Notepad that ship with Windows. It needs real Windows, in English.
set -euo pipefail

quiethand=$1
folder=$(mktemp -d)
QUIETHAND_HOME=$(cygpath -w "$folder/home")
export QUIETHAND_HOME QUIETHAND_SESSION=windows-apps

# Runs a step, which must not take the foreground.
quietly() {
  "$quiethand" "$@" | tee "$folder/reply" || return
  ! grep -q '"foreground_taken":true' "$folder/reply"
}

"$quiethand" launch calc
# Windows 11 has the Store Calculator, and Windows Server the classic one.
"$quiethand" look --window Calculator >"$folder/calculator"
if grep -q '"Multiply by"' "$folder/calculator"; then
  set -- '#num7Button' '#multiplyButton' '#num6Button' '#equalButton'
else
  set -- 7 Multiply 6 Equals
fi
quietly act --window Calculator --steps "$(printf '[
  {"do": "click", "target": "%s"}, {"do": "click", "target": "%s"},
  {"do": "click", "target": "%s"}, {"do": "click", "target": "%s", "expect": "42"}
]' "$@")"

: >"$folder/shopping.txt"
"$quiethand" launch notepad --args "$(cygpath -w "$folder/shopping.txt")"
quietly set --window shopping --target document: --text "milk, eggs, bread"
# Saving may change nothing that a window shows. The file is the judge.
"$quiethand" menu --window shopping --path "File > Save" || [ $? = 3 ]
timeout 10 bash -c "until grep -q 'milk, eggs, bread' '$folder/shopping.txt'; do sleep 0.2; done"
