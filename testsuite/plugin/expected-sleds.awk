# Reads objdump's disassembly, and prints where the functions named t_* need entry, exit and tail
# sleds; `-v chosen=REGEX` names others. Every indirect jump without `notrack` must be a tail call.

BEGIN { if (!chosen) chosen = "^t_" }

function sled(address, kind) { print "0x" address, kind }

/^[0-9a-f]+ <.*>:$/ {
  name = substr($2, 2, length($2) - 3)
  wants_entry = !sub(/\.cold$/, "", name)
  next
}

name !~ chosen || !/^ *[0-9a-f]+:\t/ { next }

{
  address = substr($1, 1, length($1) - 1)
  text = substr($0, index($0, "\t") + 1)
}

wants_entry && text !~ /^(endbr64|nop$|call.*__fentry__)/ {
  sled(address, "function-enter")
  wants_entry = 0
}

text ~ /^(repz )?ret|^jmp.*<__x86_return_thunk>/ {
  # Only a lone ret is followed by the sled's last four bytes.
  waiting_return = address
  before_return = previous
  if (text != "ret") { sled(previous, "function-exit"); waiting_return = "" }
  previous = address
  next
}

waiting_return {
  sled(text == "nopl   0x0(%rax)" ? waiting_return : before_return, "function-exit")
  waiting_return = ""
}

text ~ /^jmp/ && text !~ "<" name "(\\.cold)?(\\+0x[0-9a-f]+)?>" { sled(previous, "tail-exit") }

{ previous = address }
