//! Python's values as duetime's, and back. The common types are read here, and `_convert.py` turns
//! the rest into those.

use duetime::api::Input;
use duetime::{Decimal, Instant, Value};
use pyo3::IntoPyObjectExt;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDateTime, PyFloat, PyInt, PyString, PyTuple, PyType};

/// A function or a constant of `_convert.py`.
pub fn helper<'py>(py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import(intern!(py, "duetime._convert"))?.getattr(name)
}

fn decimal_type(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    DECIMAL.import(py, "decimal", "Decimal")
}

/// A value that runs no more Python code when it is read.
pub enum Settled<'py> {
    Plain(Input<'static>),
    Text(Bound<'py, PyString>),
    /// JSON, with a length if it is a list.
    Json(Bound<'py, PyString>, Option<usize>),
    Unreadable(String),
}

impl Settled<'_> {
    pub fn input(&self) -> Result<Input<'_>, &str> {
        let not_unicode = |_| "it is not valid Unicode";
        Ok(match self {
            Self::Plain(input) => input.clone(),
            Self::Text(text) => Input::Text(text.to_str().map_err(not_unicode)?),
            Self::Json(json, None) => Input::Object(json.to_str().map_err(not_unicode)?),
            Self::Json(json, Some(count)) => {
                Input::List(*count, json.to_str().map_err(not_unicode)?)
            }
            Self::Unreadable(cause) => return Err(cause),
        })
    }
}

pub fn settle(value: Bound<'_, PyAny>, is_whole: bool) -> PyResult<Settled<'_>> {
    static SIMPLIFY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = value.py();
    let decimal = |number: Option<Decimal>| {
        let unreadable =
            || Settled::Unreadable("it is not a finite number, or too long".to_owned());
        Ok(number.map_or_else(unreadable, |number| Settled::Plain(Input::Decimal(number))))
    };
    let plain = if value.is_none() {
        Input::Empty
    } else if let Ok(text) = value.cast_exact::<PyString>() {
        return Ok(Settled::Text(text.clone()));
    } else if let Ok(truth) = value.cast_exact::<PyBool>() {
        Input::Boolean(truth.is_true())
    } else if let Ok(number) = value.cast_exact::<PyFloat>() {
        return decimal(Decimal::from_f64(number.value()));
    } else if value.is_exact_instance_of::<PyInt>()
        && let Ok(number) = value.extract()
    {
        Input::Integer(number)
    } else if value.is_exact_instance(decimal_type(py)?) {
        return decimal(value.str()?.to_str()?.parse().ok());
    } else if value.is_exact_instance_of::<PyDateTime>()
        && !value.getattr(intern!(py, "tzinfo"))?.is_none()
    {
        Input::Instant(instant(&value)?)
    } else {
        let simple =
            SIMPLIFY.import(py, "duetime._convert", "simplify")?.call1((value, is_whole))?;
        let Ok(parts) = simple.cast_exact::<PyTuple>() else { return settle(simple, is_whole) };
        return Ok(match parts.extract()? {
            (Some(json), count, _) => Settled::Json(json, count),
            (None, _, cause) => Settled::Unreadable(cause),
        });
    };
    Ok(Settled::Plain(plain))
}

/// Far from 1970 a float cannot hold the microseconds, so they are read apart.
fn instant(value: &Bound<'_, PyAny>) -> PyResult<Instant> {
    let seconds: f64 = value.call_method0(intern!(value.py(), "timestamp"))?.extract()?;
    if seconds.abs() < f64::from(u32::MAX) {
        return Ok(Instant(((seconds * 1e6).round() as i64).div_euclid(1_000)));
    }
    let micros: u32 = value.getattr("microsecond")?.extract()?;
    let whole = (seconds - f64::from(micros) / 1e6).round() as i64;
    Ok(Instant(whole * 1_000 + i64::from(micros / 1_000)))
}

pub fn to_python<'py>(py: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    static EPOCH: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    static MILLISECOND: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    match value {
        Value::Empty => Ok(py.None().into_bound(py)),
        Value::Boolean(truth) => truth.into_bound_py_any(py),
        Value::Integer(number) => number.into_bound_py_any(py),
        Value::Decimal(number) => decimal_type(py)?.call1((number.to_string(),)),
        Value::String(text) | Value::Enumeration(text) => text.as_str().into_bound_py_any(py),
        Value::DateTime(at) => {
            let since = MILLISECOND.import(py, "duetime._convert", "MILLISECOND")?.mul(at.0)?;
            EPOCH.import(py, "duetime._convert", "EPOCH")?.add(since)
        }
        other => helper(py, "loads")?.call1((other.to_string(),)),
    }
}
