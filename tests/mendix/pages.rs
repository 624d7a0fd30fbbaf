//! The scopes of pages and snippets.

use serde_json::{Value, json};

use crate::model::*;

fn form(kind: &str, keys: Value) -> Value {
    element(&format!("Forms${kind}"), keys)
}

fn shown_if(condition: &str) -> Value {
    let settings = form("ConditionalVisibilitySettings", json!({"Expression": condition}));
    form("DivContainer", json!({"Name": "box", "ConditionalVisibilitySettings": settings}))
}

fn of(entity: &str) -> Value {
    form("DataViewSource", json!({"EntityRef": {"Entity": entity}}))
}

fn view(name: &str, source: Value, widgets: &[Value]) -> Value {
    form("DataView", json!({"Name": name, "DataSource": source, "Widgets": widgets}))
}

pub fn page(widgets: &[Value]) -> Value {
    let parameter = json!({"Name": "Order", "ParameterType": data_type("Sales.Order")});
    let variable =
        json!({"Name": "step", "VariableType": data_type("Integer"), "DefaultValue": "1"});
    let keys = json!({
        "Name": "Edit",
        "Parameters": [form("PageParameter", parameter)],
        "Variables": [form("LocalVariable", variable)],
        "FormCall": {"Arguments": [{"Widgets": widgets}]},
    });
    form("Page", keys)
}

/// Each finding's code, widget and property. Everything must have a type.
fn findings(page: &Value) -> Vec<String> {
    let mut lines = microflow("Lines", &[("Of", "Sales.Order")], vec![]);
    lines["MicroflowReturnType"] = data_type("[Sales.Line]");
    let run = Model::sales()
        .with(&lines)
        .with(page)
        .save(Format::V1)
        .run(&["check", "App.mpr", "--json"]);
    assert!(run.stderr.contains("; 0 could not be fully typed"), "{run:?}");
    let words = |found: &Value| {
        ["code", "activity", "property"].map(|key| found[key].as_str().unwrap()).join(" ")
    };
    run.json().iter().map(words).collect()
}

/// The widget is sound with the first expression, and has this finding with the second.
#[track_caller]
fn assert_scope(widget: impl Fn(&str) -> Value, right: &str, wrong: &str, finding: &str) {
    assert_eq!(findings(&page(&[widget(right)])), [""; 0]);
    assert_eq!(findings(&page(&[widget(wrong)])), [finding]);
}

const LINE: &str = "$currentObject/Price > 1";
const ORDER: &str = "$currentObject/Total > 1";
const NO_MEMBER: &str = "unknown-member box Visibility";

#[test]
fn a_page_has_its_parameters_and_variables_but_no_current_object() {
    let right = "$Order/Count = $step and isSynced($Order)";
    assert_scope(shown_if, right, ORDER, "unknown-variable box Visibility");
    assert_scope(shown_if, right, "$step", "type-mismatch box Visibility");
}

#[test]
fn the_current_object_comes_from_the_nearest_data_source() {
    let steps =
        json!({"Steps": [{"Association": "Sales.Line_Order", "DestinationEntity": "Sales.Line"}]});
    let sources = [
        of("Sales.Line"),
        form("AssociationSource", json!({"EntityRef": steps})),
        form("MicroflowSource", json!({"MicroflowSettings": {"Microflow": "Sales.Lines"}})),
        form("ListenTargetSource", json!({"ListenTarget": "list"})),
    ];
    for source in sources {
        let widget = |text: &str| {
            let inner = view("inner", source.clone(), &[shown_if(text)]);
            view(
                "outer",
                of("Sales.Order"),
                &[inner, shown_if(ORDER), view("list", of("Sales.Line"), &[])],
            )
        };
        assert_scope(widget, "$currentObject/Price > $outer/Total + $list/Price", ORDER, NO_MEMBER);
    }
}

#[test]
fn a_list_template_has_its_specialization() {
    let widget = |text: &str| {
        let templates = [form(
            "ListViewTemplate",
            json!({"Entity": "Sales.Rush", "Widgets": [shown_if(text)]}),
        )];
        form(
            "ListView",
            json!({"Name": "list", "DataSource": of("Sales.Order"), "Templates": templates}),
        )
    };
    assert_scope(widget, "$currentObject/Fee > 1", LINE, NO_MEMBER);
}

#[test]
fn a_data_widgets_own_settings_see_either_object() {
    let widget = |text: &str| {
        let mut inner = view("box", of("Sales.Line"), &[]);
        inner["ConditionalVisibilitySettings"] =
            shown_if(text)["ConditionalVisibilitySettings"].take();
        view("outer", of("Sales.Order"), &[inner])
    };
    for right in [ORDER, LINE] {
        assert_scope(widget, right, "$currentObject/Fee > 1", NO_MEMBER);
    }
}

#[test]
fn each_setting_expects_its_type() {
    let input = |key: &'static str, setting: fn(&str) -> Value| {
        move |text: &str| {
            let attribute = json!({"Attribute": "Sales.Order.Total"});
            form("TextBox", json!({"Name": "total", "AttributeRef": attribute, key: setting(text)}))
        }
    };
    let validation =
        input("Validation", |text| form("WidgetValidation", json!({"Expression": text})));
    assert_scope(
        validation,
        "$value > 0.5",
        "trim($value) != ''",
        "type-mismatch total Validation",
    );
    let classes = input("Appearance", |text| form("Appearance", json!({"DynamicClasses": text})));
    assert_scope(classes, "'wide'", "$step", "type-mismatch total DynamicClasses");
    let caption =
        input("Parameters", |text| form("ClientTemplateParameter", json!({"Expression": text})));
    assert_scope(caption, "toString($step)", "$value", "unknown-variable total Expression");
    let call = input("ParameterMappings", |text| {
        form(
            "MicroflowParameterMapping",
            json!({"Parameter": "Sales.Lines.Of", "Expression": text}),
        )
    });
    assert_scope(call, "$Order", "$step", "type-mismatch total Of");
}

pub fn grid(linked: &str, unlinked: &str) -> Value {
    let property = |id: &str, value| json!({"TypePointer": format!("#{id}"), "Value": element("CustomWidgets$WidgetValue", value)});
    let declared = |key: &str, link| {
        let ty = json!({"DataSourceProperty": link, "ReturnType": {"Type": "Boolean"}});
        element(
            "CustomWidgets$WidgetPropertyType",
            json!({"$ID": format!("#{key}"), "PropertyKey": key, "ValueType": ty}),
        )
    };
    let object =
        |properties| element("CustomWidgets$WidgetObject", json!({"Properties": properties}));
    let column = object([
        property("active", json!({"Expression": linked})),
        property("visible", json!({"Expression": unlinked})),
    ]);
    let types = [
        declared("columns", ""),
        declared("rows", ""),
        declared("active", "../rows"),
        declared("visible", ""),
    ];
    let keys = json!({
        "Name": "grid",
        "Object": object([property("columns", json!({"Objects": [column]})), property("rows", json!({"DataSource": of("Sales.Line")}))]),
        "Type": element("CustomWidgets$CustomWidgetType", json!({"ObjectType": {"PropertyTypes": types}})),
    });
    view("outer", of("Sales.Order"), &[element("CustomWidgets$CustomWidget", keys)])
}

#[test]
fn a_pluggable_widget_sees_rows_only_in_linked_properties() {
    assert_scope(|text| grid(text, ORDER), LINE, ORDER, "unknown-member grid active");
    assert_scope(|text| grid(LINE, text), "$grid/Price > 1", LINE, "unknown-member grid visible");
    assert_scope(|text| grid(text, ORDER), "true", "'yes'", "type-mismatch grid active");
}

#[test]
fn a_custom_date_format_counts_only_while_it_is_chosen() {
    let picker = |format: &str, pattern: &str| {
        let format =
            form("FormattingInfo", json!({"DateFormat": format, "CustomDateFormat": pattern}));
        form("DatePicker", json!({"Name": "due", "FormattingInfo": format}))
    };
    let finding = "date-pattern due CustomDateFormat";
    assert_scope(|format| picker(format, "dd-MM-YYYY"), "Date", "Custom", finding);
    assert_scope(|pattern| picker("Custom", pattern), "dd-MM-yyyy", "dd 'of MMMM", finding);
}

#[test]
fn snippets_are_checked_and_templates_are_not() {
    let codes = |kind: &str| {
        let mut document = page(&[shown_if("$Order/Totl > 1")]);
        document["$Type"] = format!("Forms${kind}").into();
        findings(&document).len()
    };
    assert_eq!(["Snippet", "PageTemplate", "BuildingBlock"].map(codes), [1, 0, 0]);
}
