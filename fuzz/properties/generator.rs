//! Builds an expression of a wanted type from the engine's table of functions, and data for it.

use duetime::functions::{Function, Param, Signature, tokens};
use duetime::syntax::string_literal;
use duetime::{Engine, Type};
use serde_json::{Value as Json, json};

use super::choices::Choices;

const INTEGERS: [i64; 10] = [1, 0, 2, -1, 7, 31, 366, 1 << 31, i64::MAX, -i64::MAX];
const DECIMALS: [&str; 7] =
    ["0.5", "0.0", "2.50", "-1.125", "0.000001", "1234567.891", "10000000000000000000000.5"];
const STRINGS: [&str; 9] =
    ["a", "", " Due date ", "é😀ß", "12", "-1,234.5", "1E5", "2027-03-28 02:30", "a%20b+%C3"];
const REGEXES: [&str; 6] = ["a", r"\d+", "", r"(?i)(\w)\1|É", r"(?<=\s)\S*?\b", "("];
const DATE_PATTERNS: [&str; 5] =
    ["yyyy-MM-dd HH:mm", "yy", "EEE d MMMM G h:mm a z", "YYYY-'W'ww-u D XXX", "q"];
const NUMBER_PATTERNS: [&str; 5] = ["#,##0.00", "0", "0.###E0", "¤#%;(#)", "0#"];

pub struct Generator<'a, 'c> {
    pub choices: &'c mut Choices<'a>,
    pub engine: &'c Engine,
    /// How many parts may still get a type other than the one that their place wants.
    pub slips: usize,
}

impl Generator<'_, '_> {
    pub fn any_type(&mut self) -> Type {
        self.choices.pick(&[
            Type::Boolean,
            Type::Integer,
            Type::Decimal,
            Type::String,
            Type::DateTime,
            Type::Enumeration("Sales.Status".into()),
            Type::Object("Sales.Order".into()),
            Type::List("Sales.Line".into()),
        ])
    }

    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match (self.choices.below(4), ty) {
            (1, _) => self.conditional(ty, depth),
            (2 | 3, Type::Boolean) => self.chain(&["and", "or"], |this| this.comparison(depth)),
            (2 | 3, Type::Integer | Type::Decimal) => self.arithmetic(ty, depth),
            (2 | 3, Type::String) => self.concatenation(depth),
            _ => self.operand(ty, depth),
        }
    }

    fn conditional(&mut self, ty: &Type, depth: usize) -> String {
        let mut values = vec![self.expression(ty, depth)];
        for _ in 0..=self.choices.below(2) {
            values.push(self.operand_or_empty(ty, depth));
        }
        values.rotate_left(self.choices.below(2));
        let otherwise = values.pop().unwrap();
        let branch =
            |value| format!("if {} then {value} else ", self.expression(&Type::Boolean, depth));
        values.into_iter().map(branch).chain([otherwise]).collect()
    }

    fn chain(&mut self, operators: &[&str], mut part: impl FnMut(&mut Self) -> String) -> String {
        let mut text = part(self);
        for _ in 0..self.choices.below(4) {
            text += &format!(" {} {}", self.choices.pick(operators), part(self));
        }
        text
    }

    fn comparison(&mut self, depth: usize) -> String {
        let ty = self.any_type();
        let is_ordered =
            matches!(ty, Type::Integer | Type::Decimal | Type::String | Type::DateTime);
        let (operator, other) = match self.choices.below(3) {
            0 => return self.operand(&Type::Boolean, depth),
            1 if is_ordered => {
                (self.choices.pick(&["<", "<=", ">", ">="]), self.operand(&ty, depth))
            }
            _ => (self.choices.pick(&["=", "!="]), self.operand_or_empty(&ty, depth)),
        };
        let mut sides = [self.operand(&ty, depth), other];
        sides.rotate_left(self.choices.below(2));
        sides.join(&format!(" {operator} "))
    }

    fn arithmetic(&mut self, ty: &Type, depth: usize) -> String {
        let operators = ["+", "-", "*", "mod", "div", ":"];
        let operators = if *ty == Type::Integer { &operators[..4] } else { &operators };
        self.chain(operators, |this| this.operand(ty, depth))
    }

    fn concatenation(&mut self, depth: usize) -> String {
        let mut parts =
            [self.operand(&Type::String, depth), self.arithmetic(&Type::Decimal, depth)];
        if self.choices.one_in(2) {
            parts.reverse();
        } else {
            parts[1] = self.chain(&["+"], |this| {
                let ty = this.choices.pick(&[Type::String, Type::Integer, Type::Decimal]);
                this.operand(&ty, depth)
            });
        }
        parts.join(" + ")
    }

    fn operand_or_empty(&mut self, ty: &Type, depth: usize) -> String {
        if self.choices.one_in(4) { "empty".to_owned() } else { self.operand(ty, depth) }
    }

    fn operand(&mut self, ty: &Type, depth: usize) -> String {
        if self.slips > 0 && self.choices.one_in(4) {
            self.slips -= 1;
            let other = if self.choices.one_in(4) { Type::Empty } else { self.any_type() };
            return self.operand(&other, depth);
        }
        let Some(inner) = depth.checked_sub(1) else { return self.leaf(ty) };
        match (self.choices.below(7), ty) {
            (0, _) => self.leaf(ty),
            (1, _) => format!("({})", self.expression(ty, depth)),
            (2, Type::Boolean) => format!("not({})", self.expression(ty, inner)),
            (2, Type::Integer | Type::Decimal) => format!("-{}", self.operand(ty, inner)),
            (3, Type::Decimal) => self.operand(&Type::Integer, depth),
            _ => self.call(ty, depth).unwrap_or_else(|| self.leaf(ty)),
        }
    }

    fn call(&mut self, ty: &Type, depth: usize) -> Option<String> {
        let functions = self.engine.functions().filter(|function| function.name != "random");
        let forms: Vec<(&Function, &Signature)> = functions
            .flat_map(|function| function.signatures.iter().map(move |form| (function, form)))
            .filter(|(function, form)| form.returns == *ty && function.name != "declaredOnly")
            .collect();
        let (function, form) = (!forms.is_empty()).then(|| self.choices.pick(&forms))?;
        let optional = form.params.len() - form.required + 2 * usize::from(form.repeats);
        let count = form.required + self.choices.below(optional + 1);
        let params = (0..count).filter_map(|index| form.param(index));
        let arguments: Vec<_> = params.map(|param| self.argument(function, param, depth)).collect();
        Some(format!("{}({})", function.name, arguments.join(", ")))
    }

    fn argument(&mut self, function: &Function, param: &Param, depth: usize) -> String {
        let usual: &[&str] = match param.name {
            "year" => return self.choices.pick(&["2027", "1800", "9999"]).to_owned(),
            "month" | "day" | "hour" | "minute" | "second" => {
                return (1 + self.choices.below(12)).to_string();
            }
            "regex" => &REGEXES,
            "pattern" if function.name.contains("Decimal") => &NUMBER_PATTERNS,
            "pattern" => &DATE_PATTERNS,
            "language" => &["nl-NL", "en", "de-CH", "?"],
            _ => &[],
        };
        if usual.is_empty() || self.choices.one_in(4) {
            return self.expression(&param.ty, depth);
        }
        string_literal(self.choices.text(usual))
    }

    fn leaf(&mut self, ty: &Type) -> String {
        let order = self.choices.pick(&["$Order", "$Other"]);
        let customer = |member| format!("{order}/Sales.Order_Customer/Sales.Customer/{member}");
        match (ty, self.choices.below(4)) {
            (Type::Boolean, 0 | 1) => self.choices.one_in(2).to_string(),
            (Type::Boolean, _) => format!("{order}/isVIPUser"),
            (Type::Integer, 0 | 1) => self.integer().to_string(),
            (Type::Integer, 2) => self.choices.pick(&["$n", "@Sales.GraceDays"]).to_owned(),
            (Type::Integer, _) => format!("{order}/Count"),
            (Type::Decimal, 0) => self.choices.pick(&DECIMALS).to_owned(),
            (Type::Decimal, 1) => format!("{}.{}", self.integer(), self.integer().abs()),
            (Type::Decimal, _) => format!("{order}/Total"),
            (Type::String, 0 | 1) => string_literal(self.choices.text(&STRINGS)),
            (Type::String, 2) => customer("Name"),
            (Type::String, _) => format!("{order}/Note"),
            (Type::DateTime, 0) => format!("epochToDateTime({})", self.choices.instant().0),
            (Type::DateTime, 1) => {
                let dates: Vec<_> = tokens().filter(|token| token.ty == *ty).collect();
                format!("[%{}%]", self.choices.pick(&dates).name)
            }
            (Type::DateTime, 2) => customer("Since"),
            (Type::DateTime, _) => format!("{order}/Due"),
            (Type::Enumeration(_), 0 | 1) => self.status().to_owned(),
            (Type::Enumeration(_), _) => format!("{order}/Status"),
            (Type::Object(_), _) => order.to_owned(),
            (Type::List(_), 0 | 1) => "$Lines".to_owned(),
            (Type::List(_), _) => format!("{order}/Sales.Order_Line"),
            _ => "empty".to_owned(),
        }
    }

    fn integer(&mut self) -> i64 {
        // The least Integer has no literal.
        if self.choices.one_in(4) {
            self.choices.integer().max(-i64::MAX)
        } else {
            self.choices.pick(&INTEGERS)
        }
    }

    fn status(&mut self) -> &'static str {
        self.choices.pick(&["Sales.Status.Open", "Sales.Status.Paid"])
    }

    /// A context that fits the schema, with some of its values empty.
    pub fn context(&mut self) -> Json {
        let mut context = json!({
            "Order": self.order(), "Other": self.order(), "Lines": self.lines(),
            "n": self.integer(), "@Sales.GraceDays": self.integer(),
        });
        if self.choices.one_in(2) {
            self.empty_some(&mut context);
        }
        context
    }

    fn order(&mut self) -> Json {
        json!({
            "isVIPUser": self.choices.one_in(2),
            "Count": self.integer(),
            "Total": self.choices.pick(&[0.5, -12.125, 0.1, 1e-7, 1e30]),
            "Note": self.choices.pick(&STRINGS),
            "Due": self.choices.instant(),
            "Status": self.status(),
            "Sales.Order_Customer": {"Name": self.choices.pick(&STRINGS), "Since": self.choices.instant()},
            "Sales.Order_Line": self.lines(),
        })
    }

    fn lines(&mut self) -> Json {
        (0..self.choices.below(3)).map(|count| json!({"Count": count})).collect()
    }

    fn empty_some(&mut self, json: &mut Json) {
        let Json::Object(members) = json else { return };
        members.retain(|_, value| {
            match self.choices.below(8) {
                6 => return false,
                7 => *value = Json::Null,
                _ => self.empty_some(value),
            }
            true
        });
    }
}
