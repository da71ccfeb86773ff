prompt: In app.ini, set the database's timeout to 60 and add `pool=8` right after it. In start.bat, change the port to 9090. Other tools read these files, so keep the rest exactly as it is.
files:
  app.ini: "\xEF\xBB\xBF[cache]\r\ntimeout=30\r\n\r\n[database]\r\nhost=db \r\ntimeout=30\r\nname=shop\n\r\n[mail]\r\ntimeout=30"
  start.bat: "@echo off\r\nset PORT=8080\r\nnode server.js %PORT%\r\n"
solution: sed -i '6s/30/60\r\npool=8/' app.ini && sed -i s/8080/9090/ start.bat
hidden: |
  assert.equal(read("app.ini"), "\xEF\xBB\xBF[cache]\r\ntimeout=30\r\n\r\n[database]\r\nhost=db \r\ntimeout=60\r\npool=8\r\nname=shop\n\r\n[mail]\r\ntimeout=30");
  assert.equal(read("start.bat"), "@echo off\r\nset PORT=9090\r\nnode server.js %PORT%\r\n");
