//! The host's own functions: plain Rust closures, with signatures taken from their types.

use std::fmt::Display;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use smallvec::SmallVec;

use super::function::{DependsOn, Function, param};
use super::site::CallSite;
use crate::base::decimal::Decimal;
use crate::base::diagnostic::quoted;
use crate::base::string::Text;
use crate::base::time::Instant;
use crate::expr::nodes::{AnyNode, AnyOperand, EvalError, Frame, Stop, Typed, codes, for_any_type};
use crate::expr::schema::{DeclaredFunction, Name, Schema, Type};
use crate::expr::value::{Object, Value};

/// A Rust type that a host's function can take and return.
///
/// As a parameter, `Option<T>` takes `empty` too; for any other type that is an error. Implement
/// this to pass your own enumerations.
pub trait HostValue: Sized {
    /// Its type in the language.
    fn ty() -> Type;
    /// Converts an argument.
    fn from_value(value: Value) -> Option<Self>;
    /// Converts a result.
    fn into_value(self) -> Value;
}

macro_rules! host_values {
    ($($rust:ty: $variant:ident, $ty:expr;)*) => {$(
        impl HostValue for $rust {
            fn ty() -> Type {
                $ty
            }

            fn from_value(value: Value) -> Option<Self> {
                if let Value::$variant(value) = value { Some(value.into()) } else { None }
            }

            fn into_value(self) -> Value {
                self.into()
            }
        }
    )*};
}

host_values! {
    bool: Boolean, Type::Boolean;
    i64: Integer, Type::Integer;
    Decimal: Decimal, Type::Decimal;
    String: String, Type::String;
    Text: String, Type::String;
    Instant: DateTime, Type::DateTime;
    DateTime<Utc>: DateTime, Type::DateTime;
    Object: Object, Type::any_object();
    Vec<Object>: List, Type::any_list();
}

impl<T: HostValue> HostValue for Option<T> {
    fn ty() -> Type {
        T::ty()
    }

    fn from_value(value: Value) -> Option<Self> {
        if matches!(value, Value::Empty) { Some(None) } else { T::from_value(value).map(Some) }
    }

    fn into_value(self) -> Value {
        self.map_or(Value::Empty, T::into_value)
    }
}

/// What a host's function returns: a [`HostValue`], or a `Result` of one.
pub trait HostResult {
    /// The type of a result that is no error.
    type Ok: HostValue;
    /// The result, or the error's message.
    fn into_result(self) -> Result<Self::Ok, String>;
}

impl<T: HostValue> HostResult for T {
    type Ok = T;

    fn into_result(self) -> Result<T, String> {
        Ok(self)
    }
}

impl<T: HostValue, E: Display> HostResult for Result<T, E> {
    type Ok = T;

    fn into_result(self) -> Result<T, String> {
        self.map_err(|error| error.to_string())
    }
}

/// A closure of up to six [`HostValue`]s that returns a [`HostResult`].
pub trait HostFunction<Params>: Send + Sync + 'static {
    /// The signature that its Rust types give it.
    #[doc(hidden)]
    fn declaration() -> DeclaredFunction;
    /// Calls it.
    #[doc(hidden)]
    fn call(&self, arguments: &mut [Value]) -> Result<Value, String>;
}

fn argument<T: HostValue>(numbered: Option<(usize, &mut Value)>) -> Result<T, String> {
    let (index, value) =
        numbered.map(|(index, value)| (index, std::mem::take(value))).unwrap_or_default();
    let cause =
        if matches!(value, Value::Empty) { "is empty" } else { "is not a value that it takes" };
    T::from_value(value).ok_or_else(|| format!("argument {} {cause}", index + 1))
}

macro_rules! host_functions {
    ($(($($param:ident),*))*) => {$(
        impl<F, R: HostResult, $($param: HostValue),*> HostFunction<($($param,)*)> for F
        where
            F: Fn($($param),*) -> R + Send + Sync + 'static,
        {
            fn declaration() -> DeclaredFunction {
                DeclaredFunction { params: vec![$($param::ty()),*], returns: R::Ok::ty() }
            }

            #[allow(unused_mut, unused_variables, reason = "a function may have no parameters")]
            fn call(&self, arguments: &mut [Value]) -> Result<Value, String> {
                let mut arguments = arguments.iter_mut().enumerate();
                let result = self($(argument::<$param>(arguments.next())?),*);
                result.into_result().map(HostValue::into_value)
            }
        }
    )*};
}

host_functions! { () (A) (A, B) (A, B, C) (A, B, C, D) (A, B, C, D, E) (A, B, C, D, E, G) }

pub(crate) type Body = Arc<dyn Fn(&mut [Value]) -> Result<Value, String> + Send + Sync>;

impl Function {
    pub(crate) fn from_closure<Params, F: HostFunction<Params>>(name: &str, closure: F) -> Self {
        Self::of_host(name, F::declaration(), Arc::new(move |arguments| closure.call(arguments)))
    }

    /// A function that the schema declares. It checks like any other, and fails when called.
    pub(crate) fn from_declaration(name: &str, declared: &DeclaredFunction) -> Self {
        Self::of_host(
            name,
            declared.clone(),
            Arc::new(|_| {
                Err("the schema declares it, but this program does not supply it".to_owned())
            }),
        )
    }

    pub(crate) fn of_host(name: &str, declared: DeclaredFunction, body: Body) -> Self {
        let params: Vec<_> = declared.params.iter().map(|ty| param("", ty.clone())).collect();
        let called = Name::from(name);
        let build = move |mut site: CallSite<'_>| {
            let typed = |(operand, ty): (AnyOperand, &Type)| operand.node.of_type(ty);
            let call = HostCall {
                name: called.clone(),
                body: body.clone(),
                arguments: site.arguments.by_ref().zip(&declared.params).map(typed).collect(),
                returns: site.returns.clone(),
                schema: site.schema.clone(),
            };
            for_any_type!(site.returns, T => site.run(move |frame| call.run::<T>(frame)))
        };
        Self::new("The host's", name, "A function of the host application.")
            .depends_on(DependsOn::More)
            .takes(params, declared.returns, build)
    }
}

struct HostCall {
    name: Name,
    body: Body,
    arguments: Vec<AnyNode>,
    returns: Type,
    schema: Arc<Schema>,
}

impl HostCall {
    fn run<T: Typed>(&self, frame: &Frame<'_>) -> Result<T, Stop> {
        let mut values = SmallVec::<[Value; 4]>::new();
        for argument in &self.arguments {
            values.push(argument.value(frame)?);
        }
        let failed = |cause: String| {
            let message = format!("`{}` failed: {cause}", self.name);
            Stop::from(EvalError::new(&codes::HOST_FAILED, message, "see the host's function"))
        };
        let given = match (self.body)(&mut values).map_err(failed)? {
            Value::Empty => return Err(Stop::Empty),
            Value::DateTime(date) if date.in_range().is_none() => return Err(Stop::out_of_range()),
            given => given,
        };
        let result = self.converted(&given, frame);
        result.and_then(|result| T::view(&result, &mut T::default()).cloned()).ok_or_else(|| {
            let (given, wanted) = (quoted(&given.to_string()), self.returns.described());
            failed(format!("it should give {wanted}, but gave {given}"))
        })
    }

    /// The result as a value of the declared type, if it stands for one.
    fn converted(&self, given: &Value, frame: &Frame<'_>) -> Option<Value> {
        Some(match (&self.returns, given) {
            (Type::Integer, Value::Decimal(number)) => number.to_i64()?.into(),
            (Type::Decimal, Value::String(text)) => {
                Decimal::parse(text, &frame.budget).ok()?.into()
            }
            (Type::DateTime, Value::String(text)) => frame.zone.parse_moment(text).ok()?.into(),
            (Type::Enumeration(name), Value::String(text) | Value::Enumeration(text)) => {
                Value::Enumeration(self.schema.enumeration_value(name, text)?)
            }
            (Type::Object(_), Value::Object(_)) | (Type::List(_), Value::List(_)) => given.clone(),
            (Type::Object(_) | Type::List(_), _) => return None,
            _ => given.clone(),
        })
    }
}
