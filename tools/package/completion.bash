# Bash completion for fenceline. Commands, options and their values come from --help, so they cannot fall behind.
# Where it has nothing to offer, bash completes file names.

# The values of an option: its choices, or the list that its description gives after "questions:".
_fenceline_values() {
  awk -v option="$1" '
    /^  -/ { inside = 0; for (i = 1; i <= NF && $i ~ /^-/; i++) if ($i == option || $i == option ",") inside = 1
             if (inside && $i ~ /^[a-z]/) { gsub(/\|/, " ", $i); print $i } }
    inside { text = text " " $0 }
    END { if (sub(/.*questions:/, "", text)) { sub(/\..*/, "", text); gsub(/,/, "", text); print text } }'
}

_fenceline() {
  local program=${COMP_WORDS[0]} command=${COMP_WORDS[1]} choices='' stem=''
  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  # Bash splits --format=json into three words.
  [[ $word != = ]] || word=''
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  if ((COMP_CWORD == 1)); then
    choices="$("$program" --help 2> /dev/null | awk '/^Commands:/, /^$/ { if (/^  [a-z]/) print $1 }') --help --version"
  elif [[ $word == -* ]]; then
    choices=$("$program" "$command" --help 2> /dev/null |
      awk '/^  -/ { for (i = 1; $i ~ /^-/; i++) { last = !sub(/,$/, "", $i); print $i; if (last) break } }')
  elif [[ $previous == -p || $previous == -I ]]; then
    mapfile -t COMPREPLY < <(compgen -d -S / -- "$word")
    compopt -o nospace 2> /dev/null
    return 0
  elif [[ $previous =~ ^(-m|--models?)$ || ($previous != -* && $command =~ ^(models|contrast)$) ]]; then
    choices=$("$program" models 2> /dev/null | awk '{ print $1 }')
  elif [[ $previous == --variant ]]; then
    choices=$("$program" models 2> /dev/null | sed -n 's/.*(variants: \(.*\))$/\1/p' | tr -d ,)
  elif [[ $previous == --subgroup-size ]]; then
    choices='4 8 16 32 64 128'
  elif [[ $previous == --* ]]; then
    choices=$("$program" "$command" --help 2> /dev/null | _fenceline_values "$previous")
  fi
  [[ $word != *,* ]] || stem=${word%,*},
  mapfile -t COMPREPLY < <(compgen -P "$stem" -W "$choices" -- "${word##*,}")
}
complete -o default -F _fenceline fenceline
