//! The types that variables get, and that places expect.

use duetime::Engine;
use duetime::import::mendix::{Marketplace, Project};
use serde_json::{Value, json};

use crate::model::*;

const PARAMETERS: &[(&str, &str)] = &[
    ("Order", "Sales.Order"),
    ("Rush", "Sales.Rush"),
    ("Lines", "[Sales.Line]"),
    ("Line", "Sales.Line"),
];

/// One of each kind of document that a flow can call or show.
fn callees() -> Model {
    let mut price = microflow("Price", &[("Of", "Sales.Rush"), ("Net", "Boolean")], vec![]);
    price["MicroflowReturnType"] = data_type("Decimal");
    let generic =
        element("CodeActions$ParameterizedEntityType", json!({"TypeParameterPointer": "#T"}));
    let list = element("CodeActions$ListType", json!({"Parameter": generic}));
    let action = |name: &str, parameter: Value, returns: &Value| {
        let parameters = json!([{"Name": "From", "ParameterType": parameter}]);
        element(
            "JavaActions$JavaAction",
            json!({"Name": name, "Parameters": parameters, "JavaReturnType": returns}),
        )
    };
    let of_list = element("CodeActions$BasicParameterType", json!({"Type": list}));
    let choice =
        element("CodeActions$EntityTypeParameterType", json!({"TypeParameterPointer": "#T"}));
    let query = json!({"Name": "Lines", "TableMappings": [{"Entity": "Sales.Line"}]});
    let response = json!({"RootMappingElement": {"Entity": "Sales.Line"}});
    let operations = json!([{"Name": "Get", "ResponseHandling": response}]);
    let account = json!([{"Name": "Order", "ParameterType": data_type("Sales.Order")}]);
    let view = json!({"Name": "view", "EntityRef": {"Entity": "Sales.Order"}});
    let views = [element("DocumentTemplates$DataView", view)];
    Model::sales()
        .with(&element(
            "DatabaseConnector$DatabaseConnection",
            json!({"Name": "Db", "Queries": [query]}),
        ))
        .with(&element(
            "Rest$ConsumedRestService",
            json!({"Name": "Api", "Operations": operations}),
        ))
        .with(&element("Forms$Page", json!({"Name": "Edit", "Parameters": account})))
        .with(&element(
            "DocumentTemplates$DocumentTemplate",
            json!({"Name": "Bill", "Toplevels": views}),
        ))
        .with(&price)
        .with(&action("First", of_list, &generic))
        .with(&action("All", choice, &list))
}

/// The messages, and the number of expressions that could not be typed.
fn check(flow: &Value) -> (Vec<String>, usize) {
    let saved = callees().with(flow).save(Format::V1);
    let engine = Engine::default();
    let project = Project::open(&saved.path(), engine.limits()).unwrap();
    let checked: Vec<_> = project.check(&engine, Marketplace::Check).collect();
    let found = checked.iter().flat_map(|of| &of.findings).flat_map(|of| &of.diagnostics);
    (found.map(|of| of.message.clone()).collect(), checked.iter().map(|of| of.untyped).sum())
}

#[test]
fn a_decision_needs_the_enumeration_of_its_outcomes() {
    let errors = |expression: &str| {
        let condition = part("ExpressionSplitCondition", json!({"Expression": expression}));
        let nodes = vec![part("ExclusiveSplit", json!({"SplitCondition": condition}))];
        let case = |value| edge("0", "1", &[part("EnumerationCase", json!({"Value": value}))]);
        let edges = vec![edge("start", "0", &[]), case("(empty)"), case("Open"), case("Late")];
        check(&graph("Flow", PARAMETERS, nodes, edges)).0
    };
    assert_eq!(errors("$Order/Status"), ["`Sales.Status` has no value for the outcome `Late`"]);
    assert_eq!(errors("$Rush/Mode"), [""; 0]);
}

#[test]
fn system_types_its_workflow_entities() {
    let task = [("Task", "System.WorkflowEndedUserTask"), ("Info", "System.UserReportInfo")];
    let tests = [
        "$Task/System.WorkflowEndedUserTask_WorkflowUserTaskDefinition/System.WorkflowUserTaskDefinition/IsObsolete",
        "$Task/CompletionType = System.WorkflowUserTaskCompletionType.Veto",
        "$Task/System.WorkflowEndedUserTask_TargetGroups != empty",
        "$Info/UserType = System.UserType.External",
    ];
    let nodes = tests.map(|test| variable("x", "Boolean", test)).to_vec();
    assert_eq!(check(&microflow("Flow", &task, nodes)), (vec![], 0));
}

fn messages(nodes: Vec<Value>) -> Vec<String> {
    check(&microflow("Flow", PARAMETERS, nodes)).0
}

fn probe() -> Value {
    variable("probe", "Binary", "$x")
}

fn call(kind: &str, callee: &str, parameter: &str, argument: &str) -> Value {
    let mapping = json!({"Parameter": format!("{callee}.{parameter}"), "Argument": argument});
    let call = json!({"Microflow": callee, "ParameterMappings": [part("MicroflowCallParameterMapping", mapping)]});
    activity(
        kind,
        json!({"MicroflowCall": call, "ResultVariableName": "x", "UseReturnVariable": true}),
    )
}

fn java(action: &str, value: Value) -> Value {
    let mapping = part(
        "JavaActionParameterMapping",
        json!({"Parameter": format!("{action}.From"), "Value": value}),
    );
    activity(
        "JavaActionCallAction",
        json!({"JavaAction": action, "ParameterMappings": [mapping], "ResultVariableName": "x"}),
    )
}

fn change(member: &str, value: &str) -> Value {
    let key = if member.matches('.').count() == 2 { "Attribute" } else { "Association" };
    let item = part("ChangeActionItem", json!({key: member, "Value": value}));
    activity("ChangeAction", json!({"ChangeVariableName": "Order", "Items": [item]}))
}

#[test]
fn each_action_types_its_result() {
    let retrieve = |source| {
        activity("RetrieveAction", json!({"ResultVariableName": "x", "RetrieveSource": source}))
    };
    let stored =
        |single| retrieve(json!({"Entity": "Sales.Line", "Range": {"SingleObject": single}}));
    let over = |start, association| {
        retrieve(json!({"StartVariableName": start, "AssociationId": association}))
    };
    let operation = |kind, expression| {
        let operation = part(
            kind,
            json!({"ListName": "Lines", "Expression": expression, "SecondListOrObjectName": "Line"}),
        );
        activity(
            "ListOperationsAction",
            json!({"ResultVariableName": "x", "NewOperation": operation}),
        )
    };
    let aggregate = |function, expression: &str| {
        let keys = json!({
            "VariableName": "x", "AggregateVariableName": "Lines", "AggregateFunction": function,
            "Attribute": "Sales.Line.Price", "UseExpression": !expression.is_empty(), "Expression": expression,
            "ReduceReturnDataType": data_type("String"), "ReduceInitialValueExpression": "''",
        });
        activity("AggregateAction", keys)
    };
    let response =
        json!({"Bind": true, "ResultVariableName": "x", "VariableType": data_type("String")});
    let (line, lines) = ("a `Sales.Line` object", "a list of `Sales.Line`");
    let cases = [
        (variable("x", "=Sales.Status", "empty"), "a `Sales.Status` value"),
        (
            activity("CreateChangeAction", json!({"VariableName": "x", "Entity": "Sales.Line"})),
            line,
        ),
        (activity("CreateListAction", json!({"VariableName": "x", "Entity": "Sales.Line"})), lines),
        (stored(true), line),
        (stored(false), lines),
        (over("Line", "Sales.Line_Order"), "a `Sales.Order` object"),
        (over("Rush", "Sales.Line_Order"), lines),
        (over("Order", "Sales.Invoice_Order"), "a `Sales.Invoice` object"),
        (over("Order", "Sales.Order_Related"), "a list of `Sales.Order`"),
        (over("currentUser", "Sales.Order_Owner"), "a list of `Sales.Order`"),
        (operation("Head", ""), line),
        (operation("Union", ""), lines),
        (operation("Contains", ""), "a Boolean"),
        (operation("FilterByExpression", "$currentObject/Price > 1"), lines),
        (aggregate("Count", ""), "an Integer"),
        (aggregate("Sum", ""), "a Decimal"),
        (aggregate("Maximum", "$currentObject/createdDate"), "a DateTime"),
        (aggregate("Any", "$currentObject/Price > 1"), "a Boolean"),
        (aggregate("Reduce", "$currentResult + $currentObject/Price"), "a String"),
        (call("MicroflowCallAction", "Sales.Price", "Net", "true"), "a Decimal"),
        (java("Sales.First", json!({"Argument": "$Lines"})), line),
        (java("Sales.All", json!({"Entity": "Sales.Line"})), lines),
        (java("System.VerifyPassword", json!({"Argument": "''"})), "a Boolean"),
        (
            activity(
                "ExecuteDatabaseQueryAction",
                json!({"Query": "Sales.Db.Lines", "OutputVariableName": "x"}),
            ),
            lines,
        ),
        (
            activity(
                "RestOperationCallAction",
                json!({"Operation": "Sales.Api.Get", "OutputVariable": {"VariableName": "x"}}),
            ),
            line,
        ),
        (activity("RestCallAction", json!({"ResultHandling": response})), "a String"),
        (
            activity("WorkflowCallAction", json!({"OutputVariableName": "x"})),
            "a `System.Workflow` object",
        ),
    ];
    for (action, ty) in cases {
        let wanted = format!("`$x` is {ty}, but this place needs a Binary");
        assert_eq!(check(&microflow("Flow", PARAMETERS, vec![action, probe()])), (vec![wanted], 0));
    }
}

#[test]
fn what_cannot_be_known_is_counted_and_is_no_error() {
    let text = |value| variable("text", "String", value);
    let cases = [
        vec![call("MicroflowCallAction", "Absent.Flow", "Any", "1"), probe()],
        vec![activity("FutureAction", json!({"Output": {"AnswerVariableName": "x"}})), probe()],
        vec![text("$currentUser/AddedInMendix12")],
        vec![text("$Order/Sales.Invoice_Order/Sales.Invoice/AddedInMendix12")],
        vec![text("$Order/Absent.Order_Thing/Absent.Thing/Name")],
        vec![text("@Absent.Constant")],
        vec![text("getKey(Absent.Mode.Fast)")],
        vec![change("Sales.Rush.Mode", "Absent.Mode.Fast")],
    ];
    for nodes in cases {
        let flow = microflow("Flow", PARAMETERS, nodes);
        assert_eq!(check(&flow), (vec![], 1), "{flow}");
    }
}

#[test]
fn places_take_what_mendix_takes_and_no_more() {
    let list = |value| {
        activity(
            "ChangeListAction",
            json!({"ChangeVariableName": "Lines", "Type": "Add", "Value": value}),
        )
    };
    let price =
        |parameter, argument| call("MicroflowCallAction", "Sales.Price", parameter, argument);
    let log = |value| {
        let template =
            json!({"Parameters": [part("TemplateParameter", json!({"Expression": value}))]});
        activity("LogMessageAction", json!({"Node": "'Sales'", "MessageTemplate": template}))
    };
    let timeout = |is_used| {
        activity(
            "RestCallAction",
            json!({"UseRequestTimeOut": is_used, "TimeOutExpression": "$gone"}),
        )
    };
    let disabled = |is_disabled: bool| {
        let mut node = variable("x", "String", "1 +");
        node["Disabled"] = is_disabled.into();
        node
    };
    let show = |argument| {
        let mapping = json!({"Parameter": "Sales.Edit.Order", "Argument": argument});
        let settings =
            json!({"ParameterMappings": [element("Forms$PageParameterMapping", mapping)]});
        activity("ShowFormAction", json!({"FormSettings": settings}))
    };
    let print = |argument| {
        let mapping = json!({"WidgetName": "view", "Argument": argument});
        let mappings = [part("DocumentTemplateParameterMapping", mapping)];
        let keys = json!({"DocumentTemplate": "Sales.Bill", "ParameterMappings": mappings});
        activity("GenerateDocumentAction", keys)
    };
    let right_and_wrong = [
        (show("$Rush"), show("42")),
        (print("$Order"), print("$Line")),
        (change("Sales.Order.Total", "1"), change("Sales.Order.Count", "1.5")),
        (change("Sales.Order.Status", "Sales.Status.Paid"), change("Sales.Order.Status", "'Paid'")),
        (change("Sales.Order_Related", "$Rush"), change("Sales.Order_Related", "$Line")),
        (change("Sales.Order_Owner", "[%CurrentUser%]"), change("Sales.Order_Owner", "$Lines")),
        (list("$Line"), list("$Order")),
        (list("$Lines"), list("1")),
        (price("Of", "$Order"), price("Of", "$Line")),
        (price("Net", "empty"), price("Net", "'yes'")),
        (variable("x", "Sales.Order", "$Rush"), variable("x", "Sales.Rush", "$Order")),
        (log("$latestError/Message"), log("$Order/Total")),
        (timeout(false), timeout(true)),
        (disabled(true), disabled(false)),
    ];
    for (right, wrong) in right_and_wrong {
        assert_eq!(messages(vec![right]), [""; 0]);
        assert_eq!(messages(vec![wrong.clone()]).len(), 1, "{wrong}");
    }
}

#[test]
fn an_end_event_gives_the_return_type_unless_there_is_none() {
    let mut flow = microflow("Flow", &[], vec![part("EndEvent", json!({"ReturnValue": "1"}))]);
    assert_eq!(check(&flow).0, [""; 0]);
    flow["MicroflowReturnType"] = data_type("String");
    assert_eq!(check(&flow).0, ["`1` is an Integer, but this place needs a String"]);
}

#[test]
fn each_branch_has_its_own_variables_and_its_own_cast() {
    let case = |entity| [part("InheritanceCase", json!({"Value": entity}))];
    let cast = || activity("CastAction", json!({"VariableName": "x"}));
    let nodes = vec![
        part("InheritanceSplit", json!({"SplitVariableName": "Order"})),
        cast(),
        variable("fee", "Decimal", "$x/Fee"),
        cast(),
        variable("sum", "Decimal", "$x/Fee + $fee"),
    ];
    let edges = vec![
        edge("start", "0", &[]),
        edge("0", "1", &case("Sales.Rush")),
        edge("1", "2", &[]),
        edge("2", "0", &[]),
        edge("0", "3", &case("Sales.Order")),
        edge("3", "4", &[]),
    ];
    let (found, _) = check(&graph("Flow", PARAMETERS, nodes, edges));
    assert_eq!(found, ["`Sales.Order` has no member `Fee`", "there is no variable `$fee`"]);
}

#[test]
fn a_decision_needs_the_type_of_its_outcomes() {
    let errors = |(expression, outcome): (&str, &str)| {
        let condition = part("ExpressionSplitCondition", json!({"Expression": expression}));
        let nodes = vec![part("ExclusiveSplit", json!({"SplitCondition": condition}))];
        let case = part("EnumerationCase", json!({"Value": outcome}));
        let edges = vec![edge("start", "0", &[]), edge("0", "1", &[case])];
        check(&graph("Flow", PARAMETERS, nodes, edges)).0.len()
    };
    let cases = [
        ("1 < 2", "true"),
        ("$Order/Status", "Paid"),
        ("1 < 2", "Paid"),
        ("$Order/Status", "true"),
    ];
    assert_eq!(cases.map(errors), [0, 0, 1, 1]);
}

#[test]
fn a_loop_has_its_item_and_its_index_inside_only() {
    let source = json!({"ListVariableName": "Lines", "VariableName": "Order"});
    let body = json!({"Objects": [variable("x", "Decimal", "$Order/Price * $currentIndex")]});
    let repeated = part("LoopedActivity", json!({"LoopSource": source, "ObjectCollection": body}));
    let after = variable("y", "Decimal", "$Order/Total + $x");
    assert_eq!(messages(vec![repeated, after]), ["there is no variable `$x`"]);
}

#[test]
fn a_nanoflow_runs_in_the_client() {
    let mut flow =
        microflow("Flow", &[], vec![variable("x", "String", "$latestError + formatDecimal(1.5)")]);
    assert_eq!(check(&flow).0.len(), 2);
    flow["$Type"] = "Microflows$Nanoflow".into();
    assert_eq!(check(&flow).0, [""; 0]);
}

#[test]
fn a_slip_on_an_entity_that_inherits_from_system_draws_a_warning() {
    let read = |member: &str| {
        let path = format!("$Order/Sales.Invoice_Order/Sales.Invoice/{member}");
        messages(vec![variable("flag", "Boolean", &path)])
    };
    assert_eq!(read("Piad"), ["`Sales.Invoice` is not known to have `Piad`"]);
    assert_eq!(read("HasContent"), ["`Sales.Invoice` is not known to have `HasContent`"]);
    assert!(read("HasContents").is_empty());
}
