package boxtest

// NoRequestAfterCustomerData is a rule that refuses every HTTP request once the content of
// ~/project/customer-data/x has been read.
const NoRequestAfterCustomerData = `
@id("tainted") @description("Customer data has been read.")
forbid (principal, action == Box::Action::"http:request", resource)
when temporal {
  formerly within 1h Box::Action::"fs:read"::response{
    input.path: "~/project/customer-data/x", input.operation: Box::FsReadOperation::"read_content"
  }
};
`
