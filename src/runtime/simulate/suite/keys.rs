//! The tables and keys of a `.tests.toml` file.

use toml::de::DeValue;

use crate::base::diagnostic::Span;
use crate::import::reader::{Key, Reader, Value};
use crate::import::schema_file::SchemaSource;
use crate::import::table::{FromToml, Named, schema_of, table};
use crate::timer::{Keyed, SourceText};

table! {
    /// A whole file. Its other keys hold for each test that lacks its own.
    FileTable "a file of tests" {
        /// The timer file or BPMN under test.
        file: SourceText,
        /// One workflow of `file`, if that has several.
        workflow: SourceText,
        /// The schema for expressions: the name of a file, or a table.
        schema: SchemaSource,
        /// When expressions are evaluated and timers are armed.
        now: SourceText,
        /// The IANA time zone.
        zone: SourceText,
        /// The variables. A test's own are merged into these.
        context: Data,
        /// The tests, each under a heading `[[test]]`.
        test | "tests": Tests,
    }
}

table! {
    /// `[[test]]`.
    TestTable "a test" {
        /// What the test shows.
        name: SourceText,
        /// An expression to evaluate.
        expr | "expression": SourceText,
        /// A timer of `file` to arm on its own, by its name or its caption.
        timer: SourceText,
        /// The name of a scenario to play on `file`, or a list of commands.
        scenario | "commands": Data,
        /// The timer file or BPMN under test.
        file: SourceText,
        /// One workflow of `file`, if that has several.
        workflow: SourceText,
        /// The schema for an expression, in place of the one at the top.
        schema: SchemaSource,
        /// When the expression is evaluated, the timer is armed or a scenario's file is deployed.
        now: SourceText,
        /// The IANA time zone.
        zone: SourceText,
        /// The variables.
        context: Data,
        /// The last moment at which a timer's firings or a scenario's events count.
        through: SourceText,
        /// The value, the times of the firings, or the events.
        want | "wants": Data,
        /// A part of the message that the expression or the timer must fail with.
        error: SourceText,
    }
}

/// `[[test]]`, one `[test]`, or several `[test.NAME]`.
pub(crate) struct Tests(pub Vec<PlacedTest>);

impl FromToml for Tests {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        let Some(table) = value.get_ref().as_table() else {
            return Vec::read(value, key, reader).map(Self);
        };
        if !table.values().all(|inner| inner.get_ref().is_table()) {
            return Some(Self(vec![PlacedTest::read(value, key, reader)?]));
        }
        let named = |(name, test): (SourceText, Option<PlacedTest>)| {
            let mut test = test?;
            test.1.name.get_or_insert(Keyed { key: name.span(), value: name });
            Some(test)
        };
        Some(Self(Named::read(value, key, reader)?.0.into_iter().filter_map(named).collect()))
    }

    schema_of!(serde_json::Value);
}

/// A test and the place of its heading.
pub(crate) struct PlacedTest(pub Span, pub TestTable);

impl FromToml for PlacedTest {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        Some(Self(value.span().into(), TestTable::read(value, key, reader)?))
    }

    schema_of!(serde_json::Value);
}

/// Any value, as JSON with its numbers as they were written.
pub(crate) struct Data {
    pub json: String,
    pub span: Span,
    /// A list's items.
    pub items: Option<Vec<Data>>,
}

impl Data {
    /// A string's content, or else the JSON.
    pub fn text(&self) -> String {
        serde_json::from_str(&self.json).unwrap_or_else(|_| self.json.clone())
    }

    /// A list's items, or one value alone.
    pub fn list(&self) -> &[Self] {
        self.items.as_deref().unwrap_or(std::slice::from_ref(self))
    }
}

/// It recurses as deep as the value nests, which the TOML parser bounds.
impl FromToml for Data {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        let (span, mut items) = (Span::from(value.span()), None);
        let string = |text: &str| serde_json::Value::from(text).to_string();
        let json = match value.get_ref() {
            DeValue::String(text) => string(text),
            DeValue::Datetime(_) => string(span.of(reader.source)),
            DeValue::Boolean(value) => value.to_string(),
            DeValue::Integer(_) => i64::read(value, key, reader)?.to_string(),
            DeValue::Float(number) if number.as_str().ends_with(['n', 'f']) => {
                return reader.mismatch(value, key, "a finite number", "write one in digits");
            }
            DeValue::Float(number) => number.as_str().trim_start_matches('+').to_owned(),
            DeValue::Array(_) => {
                let list: &Vec<Self> = items.insert(Vec::read(value, key, reader)?);
                format!("[{}]", list.iter().map(|it| &*it.json).collect::<Vec<_>>().join(","))
            }
            DeValue::Table(table) => {
                let members = table.iter().filter_map(|(name, value)| {
                    let value = Self::read(value, name.get_ref(), reader)?;
                    Some(format!("{}:{}", string(name.get_ref()), value.json))
                });
                format!("{{{}}}", members.collect::<Vec<_>>().join(","))
            }
        };
        Some(Self { json, span, items })
    }

    schema_of!(serde_json::Value);
}
