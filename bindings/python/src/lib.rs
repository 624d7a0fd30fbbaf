//! duetime for Python. A query comes in as JSON, and the typed API is in `../duetime`.

mod errors;
mod rule;
mod values;

use std::sync::LazyLock;

use duetime::api::{self, Failure, PreparedQuery, Query, Session, Unit};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use errors::{RAISED, call_function, raise};

static SESSION: LazyLock<Session> =
    LazyLock::new(|| Session::new(Unit::CodePoints, || chrono::Utc::now().into()));

/// Other threads run meanwhile.
fn with_call<T: Send>(
    py: Python<'_>,
    json: &str,
    functions: Py<PyDict>,
    answer: impl FnOnce(&PreparedQuery<'_>) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    RAISED.take();
    let answered = py.detach(|| {
        let mut query = Query::parse(json)?;
        query.functions.call_with(move |name, values| call_function(&functions, name, values));
        answer(&SESSION.prepare(&query)?)
    });
    answered.map_err(|failure| raise(py, &failure))
}

#[pyclass(frozen, module = "duetime._native")]
struct Handle(api::Handle);

#[pymethods]
impl Handle {
    #[new]
    fn new(py: Python<'_>, kind: &str, query: &str, functions: Py<PyDict>) -> PyResult<Self> {
        with_call(py, query, functions, |call| call.open(kind).map(Self))
    }

    fn answer(
        &self,
        py: Python<'_>,
        name: &str,
        query: &str,
        functions: Py<PyDict>,
    ) -> PyResult<String> {
        with_call(py, query, functions, |call| self.0.answer(name, call))
    }
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;
    use pyo3::types::PyDict;

    #[pymodule_export]
    use super::{Handle, rule::Rule};

    #[pyfunction]
    fn answer(py: Python<'_>, name: &str, query: &str, functions: Py<PyDict>) -> PyResult<String> {
        super::with_call(py, query, functions, |call| call.answer(name))
    }

    #[pyfunction]
    fn compile(py: Python<'_>, query: &str, functions: Py<PyDict>) -> PyResult<Rule> {
        Rule::new(py, super::with_call(py, query, functions, |call| call.rule())?)
    }
}
