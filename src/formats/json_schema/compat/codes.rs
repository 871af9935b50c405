//! Which of the registry's codes go with which keyword.

use crate::formats::json_schema::syntax::keyword::Keyword;
use crate::rules::json::Code::{self, *};

/// The codes that the lenient policy lets pass.
pub(super) const FORGIVEN: [Code; 9] = [
    AdditionalPropertiesRemoved,
    AdditionalPropertiesNarrowed,
    UnevaluatedPropertiesRemoved,
    UnevaluatedPropertiesNarrowed,
    OptionalPropertyAddedToOpenContentModel,
    RequiredPropertyWithDefaultAddedToOpenContentModel,
    PropertyRemovedFromClosedContentModel,
    PropertyAddedNotCoveredByPartiallyOpenContentModel,
    PropertyRemovedNotCoveredByPartiallyOpenContentModel,
];

/// Each bound with its codes for being added and for being tightened.
pub(super) const BOUNDS: [(Keyword, Code, Code); 11] = [
    (Keyword::MinLength, MinLengthAdded, MinLengthIncreased),
    (Keyword::MaxLength, MaxLengthAdded, MaxLengthDecreased),
    (Keyword::Minimum, MinimumAdded, MinimumIncreased),
    (Keyword::Maximum, MaximumAdded, MaximumDecreased),
    (Keyword::ExclusiveMinimum, ExclusiveMinimumAdded, ExclusiveMinimumIncreased),
    (Keyword::MinItems, MinItemsAdded, MinItemsIncreased),
    (Keyword::MaxItems, MaxItemsAdded, MaxItemsDecreased),
    (Keyword::MinContains, MinContainsAdded, MinContainsIncreased),
    (Keyword::MaxContains, MaxContainsAdded, MaxContainsDecreased),
    (Keyword::MinProperties, MinPropertiesAdded, MinPropertiesIncreased),
    (Keyword::MaxProperties, MaxPropertiesAdded, MaxPropertiesDecreased),
];

/// Properties and tuple items follow the same rules under different codes.
pub(super) struct MemberCodes {
    pub(super) rest_closed: Code,
    pub(super) rest_narrowed: Code,
    pub(super) unevaluated_closed: Code,
    pub(super) unevaluated_narrowed: Code,
    pub(super) removed_from_closed: Code,
    pub(super) removed_uncovered: Code,
    pub(super) added_uncovered: Code,
}

pub(super) const PROPERTIES: MemberCodes = MemberCodes {
    rest_closed: AdditionalPropertiesRemoved,
    rest_narrowed: AdditionalPropertiesNarrowed,
    unevaluated_closed: UnevaluatedPropertiesRemoved,
    unevaluated_narrowed: UnevaluatedPropertiesNarrowed,
    removed_from_closed: PropertyRemovedFromClosedContentModel,
    removed_uncovered: PropertyRemovedNotCoveredByPartiallyOpenContentModel,
    added_uncovered: PropertyAddedNotCoveredByPartiallyOpenContentModel,
};

pub(super) const ITEMS: MemberCodes = MemberCodes {
    rest_closed: AdditionalItemsRemoved,
    rest_narrowed: AdditionalItemsNarrowed,
    unevaluated_closed: UnevaluatedItemsRemoved,
    unevaluated_narrowed: UnevaluatedItemsNarrowed,
    removed_from_closed: ItemRemovedFromClosedContentModel,
    removed_uncovered: ItemRemovedNotCoveredByPartiallyOpenContentModel,
    added_uncovered: ItemAddedNotCoveredByPartiallyOpenContentModel,
};
