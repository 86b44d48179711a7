const report = viewer(document.getElementById("view"));
report.show(pageData);
warnOfLoss(report.hasUnsavedNames);
