# Follows expected_sleds.awk. `-v padding=N` is for the nops of -fpatchable-function-entry.

wants_entry && text == "nop" && nops++ < padding { next }

wants_entry && text !~ /^(bti|paci[ab]sp)/ {
  sled(address, "function-enter")
  wants_entry = nops = 0
}

text ~ /^ret/ { sled(previous, "function-exit") }

# The linker moves an instruction away to mend an erratum of the Cortex-A53.
text ~ /^b\t/ && leaves_function() && text !~ /<e8[0-9]+@/ { sled(previous, "tail-exit") }

# A tail call has only these two registers. A switch may use them too, but adds to them first.
text ~ /^br\tx1[67]/ && !just_added { sled(previous, "tail-exit") }

{
  previous = address
  just_added = text ~ /^add\tx1[67], .*sxt/
}
