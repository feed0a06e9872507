//! A property's value. One of an unexpected type reads as empty.

use windows::Win32::System::Variant::*;

#[derive(Default)]
pub struct Value(pub VARIANT);

impl Value {
    fn tagged(&self, kind: VARENUM) -> Option<&VARIANT_0_0_0> {
        // SAFETY: every VARIANT but a decimal has this shape, and no caller asks for a decimal.
        (self.0.vt() == kind).then(|| unsafe { &self.0.Anonymous.Anonymous.Anonymous })
    }

    pub fn is_present(&self) -> bool {
        [VT_BOOL, VT_BSTR, VT_I4, VT_R8].contains(&self.0.vt())
    }

    pub fn flag(&self) -> bool {
        // SAFETY: the field is the one for its tag.
        self.tagged(VT_BOOL).is_some_and(|data| unsafe { data.boolVal }.0 != 0)
    }

    pub fn int(&self) -> i32 {
        // SAFETY: the field is the one for its tag.
        self.tagged(VT_I4).map_or(0, |data| unsafe { data.lVal })
    }

    pub fn real(&self) -> f64 {
        // SAFETY: the field is the one for its tag.
        self.tagged(VT_R8).map_or(0.0, |data| unsafe { data.dblVal })
    }

    pub fn text(&self) -> String {
        // SAFETY: the field is the one for its tag.
        self.tagged(VT_BSTR).map_or_else(String::new, |data| String::from_utf16_lossy(unsafe { &data.bstrVal }))
    }

    pub fn ints(&self) -> &[i32] {
        self.vector(VT_I4)
    }

    pub fn reals(&self) -> &[f64] {
        self.vector(VT_R8)
    }

    fn vector<T>(&self, kind: VARENUM) -> &[T] {
        // SAFETY: the field is the one for its tag.
        let array = self.tagged(VT_ARRAY | kind).and_then(|data| unsafe { data.parray.as_ref() });
        let array = array.filter(|array| array.cDims == 1 && !array.pvData.is_null());
        // SAFETY: both callers name the `T` of `kind`, and the variant owns the array.
        array.map_or(&[], |array| unsafe {
            std::slice::from_raw_parts(array.pvData.cast(), array.rgsabound[0].cElements as usize)
        })
    }
}
