regent_test(login regent_login)
