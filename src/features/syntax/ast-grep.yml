# Most C++ projects name their headers .h, and the C++ grammar reads C as well.
languageGlobs:
  cpp: ["*.h"]
