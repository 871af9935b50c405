//! JSON Schema's rules.

rules! {
    INVALID_SYNTAX = "json/invalid-syntax", Invalid, Error, [];
    INVALID_KEYWORD = "json/invalid-keyword", Invalid, Error, [];
    INVALID_PATTERN = "json/invalid-pattern", Invalid, Error, [];
    UNRESOLVED_REFERENCE = "json/unresolved-reference", Invalid, Error, [];
    TYPE_CHANGED = "json/type-changed", Rejection, Error, ["TYPE_CHANGED", "TYPE_NARROWED"];
    BOUND_TIGHTENED = "json/bound-tightened", Rejection, Error, [
        "MIN_LENGTH_ADDED", "MIN_LENGTH_INCREASED", "MAX_LENGTH_ADDED", "MAX_LENGTH_DECREASED", "MINIMUM_ADDED",
        "MINIMUM_INCREASED", "MAXIMUM_ADDED", "MAXIMUM_DECREASED", "EXCLUSIVE_MINIMUM_ADDED",
        "EXCLUSIVE_MINIMUM_INCREASED", "EXCLUSIVE_MAXIMUM_ADDED", "EXCLUSIVE_MAXIMUM_DECREASED", "MIN_ITEMS_ADDED",
        "MIN_ITEMS_INCREASED", "MAX_ITEMS_ADDED", "MAX_ITEMS_DECREASED", "MIN_CONTAINS_ADDED", "MIN_CONTAINS_INCREASED",
        "MAX_CONTAINS_ADDED", "MAX_CONTAINS_DECREASED", "MIN_PROPERTIES_ADDED", "MIN_PROPERTIES_INCREASED",
        "MAX_PROPERTIES_ADDED", "MAX_PROPERTIES_DECREASED", "MULTIPLE_OF_ADDED", "MULTIPLE_OF_EXPANDED",
        "MULTIPLE_OF_CHANGED", "UNIQUE_ITEMS_ADDED",
    ];
    PATTERN_CHANGED = "json/pattern-changed", Rejection, Error, ["PATTERN_ADDED", "PATTERN_CHANGED"];
    ENUM_VALUE_REMOVED = "json/enum-value-removed", Rejection, Error, ["ENUM_ARRAY_NARROWED", "ENUM_ARRAY_CHANGED"];
    PROPERTY_ADDED_TO_OPEN_OBJECT = "json/property-added-to-open-object", Rejection, Error, [
        "OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL", "REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL",
        "REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL",
    ];
    PROPERTY_REMOVED_FROM_CLOSED_OBJECT = "json/property-removed-from-closed-object", Rejection, Error, [
        "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL",
    ];
    PROPERTY_NOT_COVERED = "json/property-not-covered", Rejection, Error, [
        "PROPERTY_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
        "PROPERTY_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
    ];
    PROPERTY_MADE_REQUIRED = "json/property-made-required", Rejection, Error, [
        "REQUIRED_ATTRIBUTE_ADDED", "REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL",
    ];
    ADDITIONAL_PROPERTIES_RESTRICTED = "json/additional-properties-restricted", Rejection, Error, [
        "ADDITIONAL_PROPERTIES_REMOVED", "ADDITIONAL_PROPERTIES_NARROWED", "UNEVALUATED_PROPERTIES_REMOVED",
        "UNEVALUATED_PROPERTIES_NARROWED",
    ];
    DEPENDENCY_ADDED = "json/dependency-added", Rejection, Error, [
        "DEPENDENCY_ARRAY_ADDED", "DEPENDENCY_ARRAY_EXTENDED", "DEPENDENCY_ARRAY_CHANGED", "DEPENDENCY_SCHEMA_ADDED",
    ];
    ITEMS_RESTRICTED = "json/items-restricted", Rejection, Error, [
        "SCHEMA_ADDED", "ADDITIONAL_ITEMS_REMOVED", "ADDITIONAL_ITEMS_NARROWED", "UNEVALUATED_ITEMS_REMOVED",
        "UNEVALUATED_ITEMS_NARROWED",
    ];
    TUPLE_CHANGED = "json/tuple-changed", Rejection, Error, [
        "ITEM_ADDED_TO_OPEN_CONTENT_MODEL", "ITEM_REMOVED_FROM_CLOSED_CONTENT_MODEL",
        "ITEM_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
        "ITEM_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
    ];
    ALTERNATIVE_REMOVED = "json/alternative-removed", Rejection, Error, [
        "SUM_TYPE_NARROWED", "COMBINED_TYPE_SUBSCHEMAS_CHANGED",
    ];
    CONSTRAINT_ADDED = "json/constraint-added", Rejection, Error, ["PRODUCT_TYPE_EXTENDED"];
    COMBINATOR_CHANGED = "json/combinator-changed", Rejection, Error, ["COMBINED_TYPE_CHANGED"];
    NOT_EXTENDED = "json/not-extended", Rejection, Error, ["NOT_TYPE_EXTENDED"];
    REGISTRY_CANNOT_COMPARE = "json/registry-cannot-compare", Rejection, Error, [];
    REQUIRED_UNCHECKED = "json/required-unchecked", Hazard, Warning, [];
    FORMAT_ADDED = "json/format-added", Hazard, Warning, [];
    ONE_OF_OVERLAPS = "json/one-of-overlaps", Hazard, Warning, [];
    CONSTRAINT_UNCHECKED = "json/constraint-unchecked", Hazard, Warning, [];
    KEYWORD_BESIDE_REF = "json/keyword-beside-ref", Lint, Warning, [];
    REQUIRED_PROPERTY_FORBIDDEN = "json/required-property-forbidden", Lint, Warning, [];
}
