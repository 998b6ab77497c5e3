# shellcheck shell=bash
# Completes regent and regent-broker. The candidates come from `regent --complete`.

_regent() {
  # shellcheck disable=SC2034  # _init_completion sets them all, and _filedir reads cur.
  local cur prev words cword split kind lines line
  _init_completion -s -n := || return
  # The program is asked about --flag=value as about --flag value.
  local before=("${words[@]:0:cword}")
  [[ $split == true ]] && before+=("$prev")

  local program=${1%-broker}
  __expand_tilde_by_ref program
  { read -r kind && mapfile -t lines; } < <("$program" --complete "${before[@]}" "$cur" 2>/dev/null)
  case $kind in
    files) _filedir ;;
    folders) _filedir -d ;;
    commands) mapfile -t COMPREPLY < <(compgen -c -- "$cur") ;;
    words)
      for line in "${lines[@]}"; do
        # Bash replaces only what follows an equals sign, and a whole key has nothing to add.
        [[ $cur == *=* ]] || COMPREPLY+=("${line%%$'\t'*}")
      done
      [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace
      ;;
  esac
}

complete -F _regent regent regent-broker
