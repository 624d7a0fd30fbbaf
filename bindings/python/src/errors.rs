//! Exceptions, in both directions.

use std::cell::Cell;

use duetime::Value;
use duetime::api::{self, Failure};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::values;

thread_local! {
    /// What one of the host's functions last raised.
    pub static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// A `duetime.Error`, unless a function was interrupted, as by Ctrl+C.
pub fn raise(py: Python<'_>, failure: &Failure) -> PyErr {
    let cause = match RAISED.take() {
        Some(raised) if !raised.is_instance_of::<PyException>(py) => return raised,
        cause => cause,
    };
    let error = values::helper(py, "error").and_then(|make| make.call1((failure.to_json(),)));
    let error = error.map_or_else(|other| other, PyErr::from_value);
    error.set_cause(py, cause);
    error
}

/// What the function raises is kept as the cause of the failure that follows.
pub fn call_function(
    functions: &Py<PyDict>,
    name: &str,
    arguments: &[Value],
) -> Result<Value, String> {
    let called = Python::try_attach(|py| {
        let call = || {
            let arguments = arguments.iter().map(|value| values::to_python(py, value));
            let arguments = PyTuple::new(py, arguments.collect::<PyResult<Vec<_>>>()?)?;
            let result = functions.bind(py).as_any().get_item(name)?.call1(arguments)?;
            let settled = values::settle(result, true)?;
            PyResult::Ok(settled.input().map_err(str::to_owned).and_then(api::value_of))
        };
        call().unwrap_or_else(|raised| {
            let message = raised.to_string();
            RAISED.set(Some(raised));
            Err(message)
        })
    });
    called.unwrap_or_else(|| Err("Python is shutting down".to_owned()))
}
