#!/usr/bin/env bash
# What the shell tests share: starting servers, and visiting Munin as an agent and as a person.
# It is sourced in a scratch folder, with `munin` on the PATH.

export MUNIN_DATA=$PWD/data
password='ein langes Passwort'
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait' EXIT

fail() {
    echo "FAILED: $*" >&2
    tail -n 15 ./*.log >&2
    exit 1
}

# expect WHAT PATTERN TEXT
expect() {
    grep -qiE -- "$2" <<<"$3" || fail "$1: /$2/ is not in: ${3:0:1500}"
    echo "ok  $1"
}

# start NAME COMMAND…
start() {
    "${@:2}" >"$1.log" 2>&1 &
    started+=($!)
}

# The file curlrc holds what a test adds to every request.
fetch() {
    curl --disable --silent --show-error --max-time 60 --config curlrc "$@"
}

await() {
    for _ in {1..300}; do
        fetch --fail "$1" >/dev/null 2>&1 && return
        sleep 0.2
    done
    fail "$1 never answered"
}

set_up() {
    touch curlrc
    munin project create team >/dev/null 2>&1
    key=$(munin key create team agent --role write 2>/dev/null)
    munin user create admin --admin --password-stdin <<<"$password" >/dev/null 2>&1
}

# call URL TOOL ARGUMENTS
call() {
    fetch "$1/mcp" -H "Authorization: Bearer $key" --json @- \
        <<<"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"$2\",\"arguments\":$3}}"
}

# log_in URL PASSWORD CURL_OPTION…; prints the answer's headers.
log_in() {
    fetch "$1/login" -o /dev/null -D - -H "Origin: $(cut -d/ -f1-3 <<<"$1")" \
        -d username=admin --data-urlencode "password=$2" "${@:3}"
}

# visit URL: MCP, help, login, pages, and every address on those pages.
visit() {
    local url=$1 origin base page address addresses=()
    origin=$(cut -d/ -f1-3 <<<"$url")
    base=${url#"$origin"}
    expect 'remember' 'created' "$(call "$url" remember '{"title":"Größe ändern","content":"Das Volume wächst mit lvextend."}')"
    expect 'recall' 'groesse-aendern' "$(call "$url" recall '{"query":"Wie wächst das Volume?"}')"
    expect 'a wrong key' '"unauthorized"' "$(key=wrong call "$url" list '{}')"
    expect 'German help' '<h1' "$(fetch --fail "$url/hilfe/mit-agenten-arbeiten")"
    expect 'English help' '<h1' "$(fetch --fail --location "$url/help/")"
    expect 'the way to the login' "^location: $base/login" "$(fetch -o /dev/null -D - "$url/p/team")"
    expect 'login' "^location: $base/.?$" "$(log_in "$url" "$password" --cookie-jar cookies)"
    expect 'an entry' 'lvextend' "$(fetch --fail -b cookies "$url/p/team/e/groesse-aendern")"
    fetch --fail -b cookies -H "Origin: $origin" "$url/p/team/new" -d title=Browser -d content=Handarbeit >/dev/null
    expect 'an edit' 'Handarbeit' "$(call "$url" get '{"slug":"browser"}')"

    for page in / /help /p/team /p/team/e/groesse-aendern /p/team/keys; do
        mapfile -t -O "${#addresses[@]}" addresses < <(fetch --fail --location -b cookies "$url$page" |
            grep -oE '(href|src)="/[^"#]*' | cut -d'"' -f2 | sed 's/&amp;/\&/g; s/&#38;/\&/g')
    done
    expect 'a style sheet' '\.css' "${addresses[*]}"
    while read -r address; do
        [[ $address == "$base/"* ]] || fail "$address leaves $base/"
        fetch --fail --location -b cookies -o /dev/null "$origin$address" || fail "$address is broken"
    done < <(printf '%s\n' "${addresses[@]}" | sort -u)
    echo "ok  ${#addresses[@]} links and files"
}
