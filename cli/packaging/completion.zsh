#compdef regent regent-broker
# The candidates come from `regent --complete`.

local -a before=("${(@Q)words[1,CURRENT-1]}") lines
# The program is asked about --flag=value as about --flag value.
if [[ $PREFIX == --*=* ]]; then
  before+=("${PREFIX%%=*}")
  compset -P 1 '*='
fi
local program=${${words[1]%-broker}/#\~\//$HOME/}
lines=("${(@f)$("${(Q)program}" --complete "${before[@]}" "$PREFIX" 2>/dev/null)}")

case $lines[1] in
  files) _files ;;
  folders) _files -/ ;;
  commands) _command_names -e ;;
  words)
    local -a candidates=("${(@)lines[2,-1]/$'\t'/:}") suffix
    [[ $lines[2] == *=$'\t'* ]] && suffix=(-S '')
    _describe argument candidates "${suffix[@]}"
    ;;
esac
