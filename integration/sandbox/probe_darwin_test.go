package sandbox_test

// kernelRefusals is empty: Seatbelt filters operations, and not system calls.
var kernelRefusals = table{}
