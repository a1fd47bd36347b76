#!/usr/bin/env bash
# Opens the HTML pages in a headless browser, and checks what a user would see.
# usage: browser.sh FENCELINE BROWSER
set -euo pipefail
fenceline=$1 browser=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

cat > test.litmus << 'END'
C =<script>document.title='ran'</script>"SB"
{}
P0(atomic_int* x, atomic_int* y) { atomic_store_explicit(x, 1, memory_order_relaxed); int r0 = atomic_load(y); }
P1(atomic_int* x, atomic_int* y) { atomic_store_explicit(y, 1, memory_order_relaxed); int r0 = atomic_load(x); }
exists (0:r0=0 /\ 1:r0=0)
END
"$fenceline" explain test.litmus --output explain.html
"$fenceline" compare test.litmus --models sc,cpp20 --output one.html
"$fenceline" compare . --models sc,cpp20 --output many.html

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --user-data-dir="$folder/profile")
((EUID != 0)) || flags+=(--no-sandbox)

for page in explain one many; do
  cat >> $page.html << 'END'
<script>
  const visible = () => [...document.querySelectorAll('svg')].filter(s => s.getBoundingClientRect().width > 100);
  const checks = {
    'the name is text': document.body.innerText.includes(`<script>document.title='ran'<` + `/script>"SB"`),
    'no other script': document.scripts.length == 1,
    'nothing is loaded': !document.querySelector('[src], link'),
  };
  const cells = [...document.querySelectorAll('td a')];
  checks['only tables have cells to open'] = (cells.length > 0) != location.pathname.endsWith('/explain.html');
  checks['pictures wait for a click'] = (visible().length == 0) == (cells.length > 0);
  checks['each cell opens its picture'] = cells.every(cell => {
    cell.click();
    const shown = visible().length > 0 && visible().every(s => s.closest('.panel').id == cell.hash.slice(1));
    document.querySelector(':target .close').click();
    return shown && visible().length == 0;
  });
  document.title = 'failed: [' + Object.keys(checks).filter(name => !checks[name]) + ']';
</script>
END
  title=$("$browser" "${flags[@]}" --dump-dom "file://$folder/$page.html" 2> browser.log | grep '<title>') ||
    { cat browser.log; exit 1; }
  echo "$page: $title"
  [[ $title == *'failed: []'* ]]
done
