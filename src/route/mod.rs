//! Route finders, one in each file that `route_finders!` lists.

mod finder;
pub mod roads;
mod router;
pub mod stop_order;

pub use finder::{Query, Route};
pub use router::Router;

macro_rules! modules {
    ($($(#[$doc:meta])* $variant:ident = $word:literal => $file:ident::$finder:ident [$needs:ident],)*) => {
        $(mod $file;)*
    };
}
crate::config::route_finders!(modules);
