#!/usr/bin/env bats
# Every policy and Lua rule that the project shows is valid.

load helpers

# blocks LANGUAGE: puts each block of the docs in a file of its own, named after its page and line.
blocks() {
    local page
    for page in "$TOP"/*.md "$TOP"/docs/*.md "$TOP"/conf-examples/*.md "$TOP"/conf-examples/*/*.md; do
        [[ -e $page ]] || continue
        awk -v fence="^ *\`\`\`$1\$" -v name="$(tr / - <<<"${page#"$TOP"/}")" '
            out && /^ *```/ { close(out); out = "" }
            out { print >out }
            $0 ~ fence { out = name "-" NR ".block" }' "$page"
    done
}

@test "each policy in the docs passes sitepolicy check" {
    blocks json
    local block table
    mkdir sitepolicy.d
    for table in accounts budgets; do
        sed -n "/^\`\`\`csv $table.csv\$/,/^\`\`\`\$/{/^\`/!p}" "$TOP/docs/accounts.md" >"sitepolicy.d/$table.csv"
    done
    for block in *.block; do
        sitepolicy check --slurm-conf none "$block"
    done
}

@test "each Lua rule in the docs passes sitepolicy check" {
    blocks lua
    mkdir sitepolicy.d
    echo '{}' >sitepolicy.json
    local block
    for block in *.block; do
        cp "$block" sitepolicy.d/rule.lua
        sitepolicy check --slurm-conf none sitepolicy.json || fail "In $block"
    done
}

@test "the installed schema accepts each policy in the docs and examples, and refuses mistakes" {
    validate() {
        /usr/bin/python3 -W ignore -m jsonschema "${@/#/--instance=}" \
            "$SITEPOLICY_PREFIX/share/slurm-sitepolicy/sitepolicy.schema.json"
    }
    blocks json
    validate ./*.block "$TOP"/test/unit/policy_*.json "$TOP"/conf-examples/*/sitepolicy.json \
        "$TOP"/lua/rules/*/sitepolicy.json
    local wrong
    for wrong in '{"rulez": []}' '{"rules": [{"name": "idle"}]}' '{"gpus": {"a": {"memory": "1.5T"}}}' \
        '{"rules": [{"name": "r", "max": {"time": "3 days"}}]}'; do
        echo "$wrong" >wrong.json
        run -1 validate wrong.json
        run -1 sitepolicy check --slurm-conf none wrong.json
    done
}

@test "the manual page names every key of the policy" {
    local page key
    page=$(<"$TOP/docs/man/sitepolicy.json.5")
    for key in $(jq -r '[.. | .properties? // empty | keys[]] | unique[]' "$TOP/lib/policy/sitepolicy.schema.json"); do
        grep -qwF -- "$key" <<<"$page" || fail "sitepolicy.json(5) lacks $key"
    done
}
