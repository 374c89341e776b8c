# Follows expected_sleds.awk. Every indirect jump without `notrack` must be a tail call.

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

text ~ /^jmp/ && leaves_function() { sled(previous, "tail-exit") }

{ previous = address }
