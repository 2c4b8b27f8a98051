# Reads annotated IR, and counts the functions whose blocks' costs add up to their own.

# A positive double, in decimal or as its bits in hexadecimal.
function number(text,    bits, i) {
    if (text !~ /^0x/)
        return text + 0
    for (i = 3; i <= 13; i++)
        bits = bits * 16 + index("123456789ABCDEF", substr(text, i, 1))
    return (1 + bits % 2 ^ 32 / 2 ^ 32) * 2 ^ (int(bits / 2 ^ 32) - 1023)
}

match($0, /!blockcost ![0-9]+/) {
    node = substr($0, RSTART + 11, RLENGTH - 11)
    if ($1 == "define")
        total[++functions] = node
    else
        blocks[functions] = blocks[functions] " " node
}
$3 == "!{double" {
    cycles[$1] = number($4)
    frequency[$1] = number($6)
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
