//! JSON Schema's rules.

registry_codes! {
    TypeChanged = "TYPE_CHANGED",
    TypeNarrowed = "TYPE_NARROWED",
    MinLengthAdded = "MIN_LENGTH_ADDED",
    MinLengthIncreased = "MIN_LENGTH_INCREASED",
    MaxLengthAdded = "MAX_LENGTH_ADDED",
    MaxLengthDecreased = "MAX_LENGTH_DECREASED",
    MinimumAdded = "MINIMUM_ADDED",
    MinimumIncreased = "MINIMUM_INCREASED",
    MaximumAdded = "MAXIMUM_ADDED",
    MaximumDecreased = "MAXIMUM_DECREASED",
    ExclusiveMinimumAdded = "EXCLUSIVE_MINIMUM_ADDED",
    ExclusiveMinimumIncreased = "EXCLUSIVE_MINIMUM_INCREASED",
    ExclusiveMaximumAdded = "EXCLUSIVE_MAXIMUM_ADDED",
    ExclusiveMaximumDecreased = "EXCLUSIVE_MAXIMUM_DECREASED",
    MinItemsAdded = "MIN_ITEMS_ADDED",
    MinItemsIncreased = "MIN_ITEMS_INCREASED",
    MaxItemsAdded = "MAX_ITEMS_ADDED",
    MaxItemsDecreased = "MAX_ITEMS_DECREASED",
    MinContainsAdded = "MIN_CONTAINS_ADDED",
    MinContainsIncreased = "MIN_CONTAINS_INCREASED",
    MaxContainsAdded = "MAX_CONTAINS_ADDED",
    MaxContainsDecreased = "MAX_CONTAINS_DECREASED",
    MinPropertiesAdded = "MIN_PROPERTIES_ADDED",
    MinPropertiesIncreased = "MIN_PROPERTIES_INCREASED",
    MaxPropertiesAdded = "MAX_PROPERTIES_ADDED",
    MaxPropertiesDecreased = "MAX_PROPERTIES_DECREASED",
    MultipleOfAdded = "MULTIPLE_OF_ADDED",
    MultipleOfExpanded = "MULTIPLE_OF_EXPANDED",
    MultipleOfChanged = "MULTIPLE_OF_CHANGED",
    UniqueItemsAdded = "UNIQUE_ITEMS_ADDED",
    PatternAdded = "PATTERN_ADDED",
    PatternChanged = "PATTERN_CHANGED",
    EnumArrayNarrowed = "ENUM_ARRAY_NARROWED",
    EnumArrayChanged = "ENUM_ARRAY_CHANGED",
    OptionalPropertyAddedToOpenContentModel = "OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL",
    RequiredPropertyAddedToOpenContentModel = "REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL",
    RequiredPropertyWithDefaultAddedToOpenContentModel = "REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL",
    PropertyRemovedFromClosedContentModel = "PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL",
    PropertyAddedNotCoveredByPartiallyOpenContentModel = "PROPERTY_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
    PropertyRemovedNotCoveredByPartiallyOpenContentModel = "PROPERTY_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
    RequiredAttributeAdded = "REQUIRED_ATTRIBUTE_ADDED",
    RequiredPropertyAddedToUnopenContentModel = "REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL",
    AdditionalPropertiesRemoved = "ADDITIONAL_PROPERTIES_REMOVED",
    AdditionalPropertiesNarrowed = "ADDITIONAL_PROPERTIES_NARROWED",
    UnevaluatedPropertiesRemoved = "UNEVALUATED_PROPERTIES_REMOVED",
    UnevaluatedPropertiesNarrowed = "UNEVALUATED_PROPERTIES_NARROWED",
    DependencyArrayAdded = "DEPENDENCY_ARRAY_ADDED",
    DependencyArrayExtended = "DEPENDENCY_ARRAY_EXTENDED",
    DependencyArrayChanged = "DEPENDENCY_ARRAY_CHANGED",
    DependencySchemaAdded = "DEPENDENCY_SCHEMA_ADDED",
    SchemaAdded = "SCHEMA_ADDED",
    AdditionalItemsRemoved = "ADDITIONAL_ITEMS_REMOVED",
    AdditionalItemsNarrowed = "ADDITIONAL_ITEMS_NARROWED",
    UnevaluatedItemsRemoved = "UNEVALUATED_ITEMS_REMOVED",
    UnevaluatedItemsNarrowed = "UNEVALUATED_ITEMS_NARROWED",
    ItemAddedToOpenContentModel = "ITEM_ADDED_TO_OPEN_CONTENT_MODEL",
    ItemRemovedFromClosedContentModel = "ITEM_REMOVED_FROM_CLOSED_CONTENT_MODEL",
    ItemAddedNotCoveredByPartiallyOpenContentModel = "ITEM_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
    ItemRemovedNotCoveredByPartiallyOpenContentModel = "ITEM_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL",
    SumTypeNarrowed = "SUM_TYPE_NARROWED",
    CombinedTypeSubschemasChanged = "COMBINED_TYPE_SUBSCHEMAS_CHANGED",
    ProductTypeExtended = "PRODUCT_TYPE_EXTENDED",
    CombinedTypeChanged = "COMBINED_TYPE_CHANGED",
    NotTypeExtended = "NOT_TYPE_EXTENDED",
}

rules! {
    INVALID_SYNTAX = "json/invalid-syntax", Invalid, Error, [];
    INVALID_KEYWORD = "json/invalid-keyword", Invalid, Error, [];
    INVALID_PATTERN = "json/invalid-pattern", Invalid, Error, [];
    UNRESOLVED_REFERENCE = "json/unresolved-reference", Invalid, Error, [];
    TYPE_CHANGED = "json/type-changed", Rejection, Error, [TypeChanged, TypeNarrowed];
    BOUND_TIGHTENED = "json/bound-tightened", Rejection, Error, [
        MinLengthAdded, MinLengthIncreased, MaxLengthAdded, MaxLengthDecreased, MinimumAdded,
        MinimumIncreased, MaximumAdded, MaximumDecreased, ExclusiveMinimumAdded,
        ExclusiveMinimumIncreased, ExclusiveMaximumAdded, ExclusiveMaximumDecreased, MinItemsAdded,
        MinItemsIncreased, MaxItemsAdded, MaxItemsDecreased, MinContainsAdded, MinContainsIncreased,
        MaxContainsAdded, MaxContainsDecreased, MinPropertiesAdded, MinPropertiesIncreased,
        MaxPropertiesAdded, MaxPropertiesDecreased, MultipleOfAdded, MultipleOfExpanded,
        MultipleOfChanged, UniqueItemsAdded,
    ];
    PATTERN_CHANGED = "json/pattern-changed", Rejection, Error, [PatternAdded, PatternChanged];
    ENUM_VALUE_REMOVED = "json/enum-value-removed", Rejection, Error, [EnumArrayNarrowed, EnumArrayChanged];
    PROPERTY_ADDED_TO_OPEN_OBJECT = "json/property-added-to-open-object", Rejection, Error, [
        OptionalPropertyAddedToOpenContentModel, RequiredPropertyAddedToOpenContentModel,
        RequiredPropertyWithDefaultAddedToOpenContentModel,
    ];
    PROPERTY_REMOVED_FROM_CLOSED_OBJECT = "json/property-removed-from-closed-object", Rejection, Error, [
        PropertyRemovedFromClosedContentModel,
    ];
    PROPERTY_NOT_COVERED = "json/property-not-covered", Rejection, Error, [
        PropertyAddedNotCoveredByPartiallyOpenContentModel,
        PropertyRemovedNotCoveredByPartiallyOpenContentModel,
    ];
    PROPERTY_MADE_REQUIRED = "json/property-made-required", Rejection, Error, [
        RequiredAttributeAdded, RequiredPropertyAddedToUnopenContentModel,
    ];
    ADDITIONAL_PROPERTIES_RESTRICTED = "json/additional-properties-restricted", Rejection, Error, [
        AdditionalPropertiesRemoved, AdditionalPropertiesNarrowed, UnevaluatedPropertiesRemoved,
        UnevaluatedPropertiesNarrowed,
    ];
    DEPENDENCY_ADDED = "json/dependency-added", Rejection, Error, [
        DependencyArrayAdded, DependencyArrayExtended, DependencyArrayChanged, DependencySchemaAdded,
    ];
    ITEMS_RESTRICTED = "json/items-restricted", Rejection, Error, [
        SchemaAdded, AdditionalItemsRemoved, AdditionalItemsNarrowed, UnevaluatedItemsRemoved,
        UnevaluatedItemsNarrowed,
    ];
    TUPLE_CHANGED = "json/tuple-changed", Rejection, Error, [
        ItemAddedToOpenContentModel, ItemRemovedFromClosedContentModel,
        ItemAddedNotCoveredByPartiallyOpenContentModel,
        ItemRemovedNotCoveredByPartiallyOpenContentModel,
    ];
    ALTERNATIVE_REMOVED = "json/alternative-removed", Rejection, Error, [
        SumTypeNarrowed, CombinedTypeSubschemasChanged,
    ];
    CONSTRAINT_ADDED = "json/constraint-added", Rejection, Error, [ProductTypeExtended];
    COMBINATOR_CHANGED = "json/combinator-changed", Rejection, Error, [CombinedTypeChanged];
    NOT_EXTENDED = "json/not-extended", Rejection, Error, [NotTypeExtended];
    REGISTRY_CANNOT_COMPARE = "json/registry-cannot-compare", Rejection, Error, [];
    REQUIRED_UNCHECKED = "json/required-unchecked", Hazard, Warning, [];
    FORMAT_ADDED = "json/format-added", Hazard, Warning, [];
    ONE_OF_OVERLAPS = "json/one-of-overlaps", Hazard, Warning, [];
    CONSTRAINT_UNCHECKED = "json/constraint-unchecked", Hazard, Warning, [];
    READER_MISSING_WRITER_PROPERTY = "json/reader-missing-writer-property", Hazard, Warning, [];
    PROPERTY_RENAMED = "json/property-renamed", Hazard, Warning, [];
    ANCHOR_NOT_FOUND = "json/anchor-not-found", Lint, Warning, [];
    REFERENCE_DOWNLOADED = "json/reference-downloaded", Lint, Warning, [];
    CIRCULAR_FILES = "json/circular-files", Lint, Warning, [];
    KEYWORD_BESIDE_REF = "json/keyword-beside-ref", Lint, Warning, [];
    REQUIRED_PROPERTY_FORBIDDEN = "json/required-property-forbidden", Lint, Warning, [];
}
