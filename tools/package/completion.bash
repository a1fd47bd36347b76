# Bash completion for fenceline. Options and their choices come from --help, so they cannot fall behind.
_fenceline() {
  local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local command=${COMP_WORDS[1]} choices='' stem=''
  if ((COMP_CWORD == 1)); then
    choices='check compare contrast refines translate explain fix models --help --version'
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2> /dev/null | awk '/^  -/ { gsub(",", " ", $1); print $1 }')
  elif [[ $previous == --model || $previous == --models || $previous == -m || $command == models ]]; then
    choices=$("$program" models 2> /dev/null | awk '{ print $1 }')
  elif [[ $previous == --ask ]]; then
    choices='states holds race assert_fails memory_error hang deadlock_prone executions queries'
  elif [[ $previous == --subgroup-size ]]; then
    choices='4 8 16 32 64 128'
  elif [[ $previous == --threads ]]; then
    choices='32 64 128 256 512 1024'
  elif [[ $previous == -p || $previous == -I ]]; then
    mapfile -t COMPREPLY < <(compgen -d -S / -- "$word")
    compopt -o nospace 2> /dev/null
    return 0
  elif [[ $previous == --* ]]; then
    choices=$("$program" "$command" --help 2> /dev/null |
      awk -v option="$previous" '$1 == option && gsub(/\|/, " ", $2) { print $2 }')
  fi
  [[ $word != *,* ]] || stem=${word%,*},
  mapfile -t COMPREPLY < <(compgen -P "$stem" -W "$choices" -- "${word##*,}")
}
complete -o default -F _fenceline fenceline
