//! Calls: choosing the signature, and saying why none fits.

use smallvec::SmallVec;

use super::checker::{ANYTHING, Checker, Inferred, is_open};
use super::codes;
use super::equivalents::{equivalent, hyphenated_call};
use super::names::writable;
use crate::base::diagnostic::{Diagnostic, Span, nearest, quoted};
use crate::base::time::Date;
use crate::expr::functions::{Function, ParamRole, Signature};
use crate::expr::schema::Type;
use crate::expr::syntax::{self, Call, Expr, ExprKind, Kinds};

type Overloads<'f> = SmallVec<[(usize, &'f Signature); 6]>;

impl<'s> Checker<'_, '_, 's> {
    pub(super) fn call(&mut self, call: &mut Call<'s>, span: Span) -> Inferred {
        for argument in &mut call.arguments {
            self.infer(argument);
        }
        // A name such as `starts-with` is reported at its first word.
        match hyphenated_call(self.source, span.start) {
            Some(_) => ANYTHING,
            None => self.choose_signature(call, span),
        }
    }

    fn choose_signature(&mut self, call: &mut Call<'s>, span: Span) -> Inferred {
        let Some(function) = self.scope.function(call.name) else {
            self.report(|this| this.unknown_function(call, span));
            return ANYTHING;
        };
        let candidates = self.candidates(function, call, &Type::Unknown);
        let returns = |signatures: &mut dyn Iterator<Item = &Signature>| {
            signatures.fold(Kinds::NONE, |kinds, signature| kinds | Kinds::of(&signature.returns))
        };
        let Some(&(_, first)) = candidates.first() else {
            self.no_signature_fits(function, call, span);
            return returns(&mut function.signatures.iter())
                .only()
                .map_or(ANYTHING, Inferred::Known);
        };
        let possible = returns(&mut candidates.iter().map(|&(_, signature)| signature));
        if possible != Kinds::of(&first.returns) && call.arguments.iter().any(is_open) {
            return Inferred::Open(possible);
        }
        self.apply(call, &candidates);
        self.date_parts(call, first);
        first.returns.clone().into()
    }

    /// Chooses among the signatures that give the type which the call's use needs.
    pub(super) fn settle_call(&mut self, call: &mut Call<'s>, ty: &Type) {
        if let Some(function) = self.scope.function(call.name).filter(|_| call.signature.is_none())
        {
            self.apply(call, &self.candidates(function, call, ty));
        }
    }

    fn candidates<'f>(
        &self,
        function: &'f Function,
        call: &Call<'s>,
        returns: &Type,
    ) -> Overloads<'f> {
        let fits = |(_, signature): &(usize, &Signature)| {
            signature.takes(call.arguments.len())
                && (*returns == Type::Unknown || signature.returns == *returns)
                && self.misfits(signature, call.arguments.iter()).next().is_none()
        };
        function.signatures.iter().enumerate().filter(fits).collect()
    }

    /// The arguments that do not fit their parameters, with the type that each would need.
    fn misfits<'e>(
        &self,
        signature: &'e Signature,
        arguments: impl Iterator<Item = &'e Expr<'s>>,
    ) -> impl Iterator<Item = (&'e Expr<'s>, &'e Type)>
    where
        's: 'e,
    {
        let paired = arguments
            .enumerate()
            .filter_map(|(index, argument)| Some((argument, &signature.param(index)?.ty)));
        paired.filter(|(argument, ty)| !self.fits(argument, ty))
    }

    /// Takes the first candidate, unless an open argument leaves the choice in doubt.
    fn apply(&mut self, call: &mut Call<'s>, candidates: &[(usize, &Signature)]) {
        let only_numbers = |index: usize| {
            candidates.iter().all(|(_, signature)| {
                signature
                    .param(index)
                    .is_some_and(|param| Kinds::NUMBER.meets(Kinds::of(&param.ty)))
            })
        };
        let chosen = match call.arguments.iter().position(is_open).filter(|_| candidates.len() > 1)
        {
            // Among numbers the widest serves for all.
            Some(index) if only_numbers(index) => candidates.last(),
            Some(index) if self.guess(Kinds::ALL, &call.arguments[index]).is_none() => None,
            _ => candidates.first(),
        };
        let Some(&(index, signature)) = chosen else { return };
        call.signature = Some(index);
        for (index, argument) in call.arguments.iter_mut().enumerate() {
            if let Some(param) = signature.param(index) {
                self.settle(argument, &param.ty);
            }
        }
    }

    /// `dateTime` takes only literals, and they must make a real date.
    fn date_parts(&mut self, call: &Call<'s>, signature: &Signature) {
        let mut parts = SmallVec::<[i64; 6]>::new();
        for (argument, param) in call.arguments.iter().zip(&signature.params) {
            let ParamRole::DatePart(least, most) = param.role else { return };
            let (message, help) = match argument.kind {
                ExprKind::Integer(part) if (least..=most).contains(&part) => {
                    parts.push(part);
                    continue;
                }
                ExprKind::Integer(part) => (
                    format!("there is no {} {part}", param.name),
                    format!("give a {} from {least} to {most}", param.name),
                ),
                ExprKind::Error(_) => continue,
                _ => (
                    format!("`{}` takes only integer literals", call.name),
                    "start from a fixed date and use `addYears` and the like, or use \
                     `parseDateTime`"
                        .to_owned(),
                ),
            };
            self.report(|_| Diagnostic::new(&codes::BAD_DATE, argument.span, message, help));
        }
        if let ([year, month, day, ..], true) = (&parts[..], parts.len() == call.arguments.len())
            && Date::from_ymd_opt(*year as i32, *month as u32, *day as u32).is_none()
        {
            let message = format!("month {month} of {year} has no day {day}");
            self.report(|_| {
                Diagnostic::new(
                    &codes::BAD_DATE,
                    call.arguments[2].span,
                    message,
                    "for a month's last day, use `endOfMonth`",
                )
            });
        }
    }

    #[cold]
    fn no_signature_fits(&mut self, function: &Function, call: &Call<'s>, span: Span) {
        let arguments = &call.arguments;

        let of_this_length =
            || function.signatures.iter().filter(|signature| signature.takes(arguments.len()));
        // Of equally close signatures, the one whose first misfit comes latest.
        let distance = |signature: &&Signature| {
            let mut misfits = self.misfits(signature, arguments.iter()).peekable();
            let first = misfits.peek().map(|(argument, _)| std::cmp::Reverse(argument.span.start));
            (misfits.count(), first)
        };
        let Some(closest) = of_this_length().min_by_key(distance) else {
            // An error of syntax inside the call may be what changed the count.
            let explains = |found: &Diagnostic| {
                span.touches(found.span.start) && syntax::codes::ALL.contains(&found.code)
            };
            if !self.diagnostics.iter().any(explains) {
                self.report(|_| wrong_count(function, arguments.len(), span));
            }
            return;
        };
        if let [one, other] = &arguments[..]
            && !is_open(one)
            && !is_open(other)
            && of_this_length()
                .any(|signature| self.misfits(signature, [other, one].into_iter()).next().is_none())
        {
            let swapped = format!("{}, {}", self.text(other), self.text(one));
            let message = format!(
                "`{}` takes {} first, then {}",
                call.name,
                other.ty.described(),
                one.ty.described()
            );
            let help = format!(
                "the arguments are swapped; write {}",
                quoted(&format!("{}({swapped})", call.name))
            );
            return self.report(|_| {
                Diagnostic::new(&codes::WRONG_ARGUMENTS, one.span.to(other.span), message, help)
                    .replace_with(swapped)
            });
        }
        let user = format!("`{}`", call.name);
        for (argument, ty) in self.misfits(closest, arguments.iter()).collect::<Vec<_>>() {
            self.report(|this| this.mismatch(argument, ty, &user));
        }
    }

    fn unknown_function(&self, call: &Call<'s>, span: Span) -> Diagnostic {
        let name = Span::new(span.start, span.start + call.name.len());
        let message = format!("there is no function {}", quoted(call.name));
        const SYSTEM_VARIABLES: [&str; 3] = ["currentUser", "currentSession", "currentDeviceType"];
        let lower = call.name.to_ascii_lowercase();
        let instead = match (lower.as_str(), &call.arguments[..]) {
            ("now" | "currentdatetime" | "getdate", []) => Some("[%CurrentDateTime%]".to_owned()),
            ("today", []) => Some("[%BeginOfCurrentDay%]".to_owned()),
            ("empty" | "isnull", [value]) => {
                let is_compound = matches!(value.kind, ExprKind::Chain(..) | ExprKind::If(..));
                let test = format!("{} = empty", enclosed_if(is_compound, self.text(value)));
                Some(enclosed_if(span.of(self.source) != self.source.trim(), &test))
            }
            (_, [])
                if self.scope.variable(call.name).is_some()
                    || SYSTEM_VARIABLES.contains(&call.name) =>
            {
                Some(format!("${}", call.name))
            }
            _ => None,
        };
        if let Some(instead) = instead {
            return Diagnostic::new(
                &codes::UNKNOWN_FUNCTION,
                name,
                message,
                format!("write {}", quoted(&instead)),
            )
            .fix(span, instead);
        }
        self.no_function(name)
    }

    /// Names the equivalent of another language's function, or else what the name is a typo for.
    pub(super) fn no_function(&self, span: Span) -> Diagnostic {
        let name = span.of(self.source);
        let message = format!("there is no function {}", quoted(name));
        if let Some(advice) = equivalent(name, self.scope) {
            return Diagnostic::new(&codes::UNKNOWN_FUNCTION, span, message, advice);
        }
        let help = "see the function reference; a function of the host's is declared under \
                    `[functions]` in the schema";
        let names = self.scope.functions().map(|function| function.name.as_str());
        Diagnostic::new(&codes::UNKNOWN_FUNCTION, span, message, help)
            .suggest(nearest(name, writable(names)))
    }
}

fn wrong_count(function: &Function, count: usize, span: Span) -> Diagnostic {
    let plural = if count == 1 { "" } else { "s" };
    let message = format!("`{}` cannot take {count} argument{plural}", function.name);
    let labels = function.signatures.iter().map(|it| format!("`{}`", function.label(it)));
    let help = format!("write {}", labels.collect::<Vec<_>>().join(" or "));
    Diagnostic::new(&codes::WRONG_ARGUMENTS, span, message, help)
}

fn enclosed_if(is_needed: bool, text: &str) -> String {
    if is_needed { format!("({text})") } else { text.to_owned() }
}
