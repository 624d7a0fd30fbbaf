//! The errors of syntax.

crate::base::diagnostic::codes! {
    Error UNEXPECTED_TEXT "unexpected-text"
        "Text that has no meaning where it stands, such as a stray `]` or a comment.";
    Error MISSING_VALUE "missing-value"
        "An operator, a keyword or a comma lacks its value.";
    Error MISSING_OPERATOR "missing-operator"
        "Two values follow each other with nothing between.";
    Error MISSING_NAME "missing-name"
        "`$`, `@` or `/` has no name after it.";
    Error UNCLOSED "unclosed"
        "A string, a parenthesis or a token is never closed.";
    Error INCOMPLETE_IF "incomplete-if"
        "An `if` lacks its `then` or its `else`.";
    Error NEEDS_PARENTHESES "needs-parentheses"
        "`not`, or an `if` used as an operand, lacks its parentheses.";
    Error FOREIGN_SYNTAX "foreign-syntax"
        "Another language's spelling, such as `==`, `&&`, `null`, `AND` or double quotes.";
    Error CHAINED_COMPARISON "chained-comparison"
        "Comparisons are chained, as in `1 < $x < 3`.";
    Error BAD_NUMBER "bad-number"
        "A number is too large, has an exponent or ends in a point.";
    Error TOO_LARGE "too-large"
        "An expression is past a limit of size or nesting.";
}
