# Reads annotated IR, and counts the functions whose blocks' costs add up to their own.
match($0, /!blockcost ![0-9]+/) {
    node = substr($0, RSTART + 11, RLENGTH - 11)
    if ($1 == "define")
        total[++functions] = node
    else
        blocks[functions] = blocks[functions] " " node
}
$3 == "!{double" {
    cycles[$1] = $4 + 0
    frequency[$1] = $6 + 0
}
END {
    for (f = 1; f <= functions; f++) {
        sum = 0
        for (i = split(blocks[f], nodes); i > 0; i--)
            sum += cycles[nodes[i]] * frequency[nodes[i]]
        good += sum >= 0.999 * cycles[total[f]] && sum <= 1.001 * cycles[total[f]]
    }
    print good " of " functions " functions add up"
}
