//! The errors of names and types, and the warnings.

crate::base::diagnostic::codes! {
    Error UNKNOWN_FUNCTION "unknown-function"
        "Neither the language nor the host has this function.";
    Error UNKNOWN_TOKEN "unknown-token"
        "Expressions have no such token.";
    Error UNKNOWN_VARIABLE "unknown-variable"
        "The schema lacks this variable.";
    Error UNKNOWN_MEMBER "unknown-member"
        "The entity lacks this attribute or association.";
    Error UNKNOWN_CONSTANT "unknown-constant"
        "The schema lacks this constant.";
    Error UNKNOWN_NAME "unknown-name"
        "A bare name is no enumeration value that the schema has.";
    Error BAD_PATH "bad-path"
        "A path lacks the entity after an association, or goes on through a list or a plain value.";
    Error WRONG_ARGUMENTS "wrong-arguments"
        "A call has too few or too many arguments, or has them swapped.";
    Error TYPE_MISMATCH "type-mismatch"
        "A value has a type that its place does not take.";
    Error BAD_DATE "bad-date"
        "`dateTime` is given something other than the integer literals of a real date.";
    Error UNDECLARED_TYPE "undeclared-type"
        "Neither a schema nor its use fixes the type of a value in the context.";
    Warning DATE_PATTERN "date-pattern"
        "A date pattern has a letter that is valid but almost surely not meant, such as `YYYY` for `yyyy`.";
    Warning CONSTANT_CONDITION "constant-condition"
        "A test always has the same outcome, such as `$s != empty or $s != ''`.";
    Warning WILL_FAIL "will-fail"
        "A literal pattern, regular expression or divisor fails whenever it is reached.";
    Warning CLIENT_ONLY "client-only"
        "Mendix has this function in pages and nanoflows, but not on the server.";
}
