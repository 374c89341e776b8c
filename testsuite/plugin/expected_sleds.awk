# Reads objdump's disassembly, and prints where the functions named t_* need entry, exit and tail
# sleds; `-v chosen=REGEX` names others. The processor's own rules follow in a second file.

BEGIN { if (!chosen) chosen = "^t_" }

function sled(address, kind) { print "0x" address, kind }

function leaves_function() { return text !~ "<" name "(\\.cold)?(\\+0x[0-9a-f]+)?>" }

/^[0-9a-f]+ <.*>:$/ {
  name = substr($2, 2, length($2) - 3)
  wants_entry = !sub(/\.cold$/, "", name)
  next
}

# objdump names the bytes before a section's first symbol after it, as in `f-0x8`.
name !~ chosen || name ~ /-0x/ || !/^ *[0-9a-f]+:\t/ { next }

{
  address = substr($1, 1, length($1) - 1)
  text = substr($0, index($0, "\t") + 1)
}
