# Bash completion for sledctl, sledmap and sledtrace. It names none of their options: it reads their
# --help, and the choices that they offer when given a wrong word. The package bash-completion only
# loads it; without that, source it.

# _sled_offer WORD…: adds those that carry on from $value, each after $stem.
_sled_offer() {
  local word
  for word; do
    [[ $word != "$value"* ]] || COMPREPLY+=("$stem$word")
  done
}

# _sled_offer_lines COMMAND…
_sled_offer_lines() {
  local -a lines
  mapfile -t lines < <("$@" 2>/dev/null)
  _sled_offer "${lines[@]}"
}

# _sled_choices WORD…: what the tool takes at the end of these words. With no file to read and no
# command to run or send, it can only refuse.
_sled_choices() {
  "$tool" "${@:1:$#-1}" "${!#}@@@@@@@@@@@@" 2>&1 </dev/null |
    sed -En '/; choose /{s/.*; choose //; s/, | or /\n/g; p}'
}

# Every --option, --option=VALUE, -o and key=VALUE that starts a line of the help.
_sled_options() {
  "$tool" ${command:+"$command"} --help 2>/dev/null |
    sed -En 's/^ {2,6}((-[a-z], )?(--|[a-z_]+=)[^ ]*( --[^ ]*)*).*/\1/p' | sed -E 's/,? /\n/g'
}

# _sled_option_names REGEX
_sled_option_names() {
  _sled_options | sed 's/=.*/=/' | grep -E "$1" | sort -u
}

# _sled_files [TEST]: folders, and the files that pass the test.
_sled_files() {
  local file
  compopt -o filenames 2>/dev/null
  while IFS= read -r file; do
    if [[ -d ${file/#\~/$HOME} ]] || "${1:-true}" "$file"; then COMPREPLY+=("$file"); fi
  done < <(compgen -f -- "$value")
}

_sled_is_trace() {
  [[ ${1##*/} == *.sled || ${1##*/} == *.sled.* || ${1##*/} == xray-log.* ]]
}

_sled_is_snapshot() {
  [[ ${1##*/} == *.snap[0-9]* ]]
}

# A trace can have any name, so all files are offered where none has the usual one.
_sled_traces() {
  _sled_files _sled_is_trace
  ((${#COMPREPLY[@]})) || _sled_files
}

# _sled_values NAME: of an option or a key.
_sled_values() {
  local values
  values=$(_sled_options | sed -n "s/^$1=//p")
  if [[ $values == FILE || $values == PATH ]]; then
    _sled_files
  elif [[ $values == PID ]]; then
    _sled_pids
  elif [[ $1 == --* ]]; then
    [[ $value != *,* ]] || stem=${value%,*}, value=${value##*,}
    _sled_offer_lines _sled_choices ${command:+"$command"} "$1="
  elif [[ $values =~ ^[a-z0-9|]+$ ]]; then
    _sled_offer_lines tr '|' '\n' <<<"$values"
  fi
}

# Those that have sleds or the runtime, or all if none is seen to have.
_sled_pids() {
  local -a maps
  mapfile -t maps < <(
    grep -lsF libsled.so /proc/[0-9]*/maps
    "${tool%sled*}sledctl" list 2>/dev/null | awk 'NR > 1 { print "/proc/" $1 "/maps" }'
  )
  maps=("${maps[@]%/maps}")
  _sled_offer "${maps[@]#/proc/}"
  ((${#COMPREPLY[@]} == 0)) || return 0
  maps=(/proc/[0-9]*)
  _sled_offer "${maps[@]#/proc/}"
}

# Succeeds if it has dealt with the word: a key, or its value.
_sled_setting() {
  if [[ $value =~ ^([a-z_]+)=(.*) ]]; then
    value=${BASH_REMATCH[2]}
    _sled_values "${BASH_REMATCH[1]}"
  else
    _sled_offer_lines _sled_option_names '^[a-z]'
    ((${#COMPREPLY[@]}))
  fi
}

# Succeeds if it has dealt with the word: an option, or its value.
_sled_option() {
  if [[ $value =~ ^(--[a-z-]+)=(.*) ]]; then
    value=${BASH_REMATCH[2]}
    _sled_values "${BASH_REMATCH[1]}"
  elif [[ $awaiting ]]; then
    _sled_values "$awaiting"
  elif [[ $value == -* ]]; then
    _sled_offer_lines _sled_option_names '^--'
  else
    return 1
  fi
  return 0
}

# _sled_sort_words WORD…: sets `operands`, and `awaiting` to an option whose value comes next.
_sled_sort_words() {
  local word options
  options=$'\n'$(_sled_options)$'\n'
  for word; do
    if [[ $awaiting ]]; then
      awaiting=
    elif [[ $word == -[a-z] && $options =~ $'\n'"$word"$'\n'(--[a-z-]+)= ]]; then
      awaiting=${BASH_REMATCH[1]}
    elif [[ $word == --?* && $options == *$'\n'"$word="* ]]; then
      awaiting=$word
    elif [[ $word == -- || $word != -* && ! $word =~ ^[a-z_]+= ]]; then
      operands+=("$word")
    fi
  done
}

_sled_record() {
  if ((${#operands[@]} == 0)) && { _sled_option || _sled_setting || [[ $current == *=* ]]; }; then
    return
  fi
  if [[ ${operands[*]} == '' || ${operands[*]} == -- ]] && [[ $value != */* ]]; then
    _sled_offer_lines compgen -c -- "$value"
  else
    _sled_files
  fi
}

_sled_sledtrace() {
  if ((${#words[@]} == 1)) || [[ ${words[*]:1} == help ]]; then
    if [[ $value == -* ]]; then _sled_offer --help --version; else _sled_offer_lines _sled_choices ''; fi
    return
  fi
  command=${words[1]}
  _sled_sort_words "${words[@]:2}"
  if [[ $command == record ]]; then
    _sled_record
  elif [[ $command == top ]]; then
    _sled_option || if ((${#operands[@]})); then _sled_setting; else _sled_pids; fi
  elif [[ $command == slowest && ${#operands[@]} == 0 ]]; then
    _sled_option || _sled_files _sled_is_snapshot
  else
    _sled_option || _sled_traces
  fi
}

_sled_sledmap() {
  _sled_sort_words "${words[@]:1}"
  _sled_option || _sled_files
}

_sled_sledctl() {
  _sled_sort_words "${words[@]:1}"
  _sled_option && return
  case ${#operands[@]}:${operands[1]:-} in
  0:)
    _sled_pids
    _sled_offer list
    ;;
  1:) [[ ${operands[0]} == list ]] || _sled_offer_lines _sled_choices 1 '' ;;
  2:start) _sled_setting ;;
  2:snapshot) _sled_files ;;
  esac
}

# Bash splits COMP_WORDS at = and :, so this joins what no space parts. Sets `words` and `current`.
_sled_split_line() {
  local rest=${COMP_LINE:0:COMP_POINT} word
  for word in "${COMP_WORDS[@]:0:COMP_CWORD}" ''; do
    if [[ $rest == [[:space:]]* ]]; then
      rest=${rest#"${rest%%[![:space:]]*}"}
      [[ -z $current ]] || words+=("$current")
      current=
    fi
    current+=$word
    rest=${rest#"$word"}
  done
  current+=$rest
}

_sled_complete() {
  local -a words=() operands=()
  local tool=${1/#\~/$HOME} current='' command='' awaiting='' stem='' value
  COMPREPLY=()
  _sled_split_line
  value=${current#[\'\"]}
  "_sled_${1##*/}"
  [[ ${#COMPREPLY[@]} != 1 || ${COMPREPLY[0]} != *[=:] ]] || compopt -o nospace 2>/dev/null
  return 0
}

complete -F _sled_complete sledctl sledmap sledtrace
