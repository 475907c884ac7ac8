"""What turns Python into machine code: the compiler, its cache, and the processor's own instructions."""
